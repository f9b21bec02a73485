package mq

import (
	"cmp"
	"context"
	"errors"

	"github.com/segmentio/kafka-go"
	"github.com/segmentio/kafka-go/protocol/fetch"

	"flashsale/internal/chain"
	"flashsale/internal/merge"
)

const (
	maxLaneBytes  = 1 << 20
	maxFetchBytes = 4 << 20
)

type readCall struct {
	lane    int
	from    int64
	records []chain.Record
	end     int64
	err     error
}

// Read returns some messages from an offset on, and the log's end. It does not wait for new ones,
// and may return none although the end is further on.
func (k *Kafka) Read(ctx context.Context, lane int, from int64) (records []chain.Record, end int64, err error) {
	return k.read(ctx, k.reads, lane, from)
}

// Tail is Read for relays, whose short checks must not queue behind a consumer's backlog.
func (k *Kafka) Tail(ctx context.Context, lane int, from int64) (records []chain.Record, end int64, err error) {
	return k.read(ctx, k.tails, lane, from)
}

func (k *Kafka) read(ctx context.Context, queue *merge.Queue[int, *readCall], lane int, from int64) ([]chain.Record, int64, error) {
	leader, err := k.leader(ctx, lane)
	if err != nil {
		return nil, 0, err
	}
	call := &readCall{lane: lane, from: from, err: errNoAnswer}
	queue.Do(leader, call)
	switch {
	case errors.Is(call.err, kafka.OffsetOutOfRange):
		return nil, 0, ErrOutOfRange
	case call.err != nil:
		return nil, 0, k.failed("read from", call.err)
	}
	return call.records, call.end, nil
}

func (k *Kafka) fetch(calls []*readCall) {
	var partitions []fetch.RequestPartition
	var later []*readCall
	byLane := make(map[int32]*readCall, len(calls))
	for _, call := range calls {
		partition := int32(call.lane)
		if byLane[partition] != nil {
			// An audit may read beside the consumer, and a request can name a partition only once.
			later = append(later, call)
			continue
		}
		byLane[partition] = call
		partitions = append(partitions, fetch.RequestPartition{
			Partition: partition, CurrentLeaderEpoch: -1, FetchOffset: call.from, LogStartOffset: -1, PartitionMaxBytes: maxLaneBytes,
		})
	}
	reply, err := k.roundTrip(&fetchRequest{Request: &fetch.Request{
		ReplicaID: -1, MaxBytes: maxFetchBytes, SessionEpoch: -1, Topics: []fetch.RequestTopic{{Topic: k.topic, Partitions: partitions}},
	}})
	response, ok := reply.(*fetchResponse)
	if err != nil || !ok {
		for _, call := range calls {
			call.err = cmp.Or(err, call.err)
		}
		return
	}
	for _, topic := range response.Topics {
		for _, partition := range topic.Partitions {
			if call := byLane[partition.Partition]; call != nil {
				call.records, err = readBatches(partition.Batches, call.from)
				call.end, call.err = partition.HighWatermark, cmp.Or(brokerError(partition.ErrorCode), err)
			}
		}
	}
	if len(later) > 0 {
		k.fetch(later)
	}
}
