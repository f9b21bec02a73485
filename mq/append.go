package mq

import (
	"cmp"
	"context"

	"github.com/segmentio/kafka-go"
	"github.com/segmentio/kafka-go/protocol"
	"github.com/segmentio/kafka-go/protocol/produce"
)

type appendCall struct {
	lane    int
	message []byte
	offset  int64
	err     error
}

// Append returns the message's offset once every replica in sync has it. It tries once; after an
// error the message may still land, so readers must drop duplicates.
func (k *Kafka) Append(ctx context.Context, lane int, message []byte) (int64, error) {
	leader, err := k.leader(ctx, lane)
	if err != nil {
		return 0, err
	}
	call := &appendCall{lane: lane, message: message, err: errNoAnswer}
	k.appends.Do(leader, call)
	if call.err != nil {
		return 0, k.failed("write to", call.err)
	}
	return call.offset, nil
}

func (k *Kafka) produce(calls []*appendCall) {
	partitions := make([]produce.RequestPartition, len(calls))
	byLane := make(map[int32]*appendCall, len(calls))
	for i, call := range calls {
		partition := int32(call.lane)
		byLane[partition] = call
		partitions[i] = produce.RequestPartition{
			Partition: partition,
			RecordSet: protocol.RecordSet{Records: protocol.NewRecordReader(protocol.Record{Value: protocol.NewBytes(call.message)})},
		}
	}
	reply, err := k.roundTrip(&produce.Request{
		Acks: int16(kafka.RequireAll), Timeout: timeoutMillis, Topics: []produce.RequestTopic{{Topic: k.topic, Partitions: partitions}},
	})
	response, ok := reply.(*produce.Response)
	if err != nil || !ok {
		for _, call := range calls {
			call.err = cmp.Or(err, call.err)
		}
		return
	}
	for _, topic := range response.Topics {
		for _, partition := range topic.Partitions {
			if call := byLane[partition.Partition]; call != nil {
				call.offset, call.err = partition.BaseOffset, brokerError(partition.ErrorCode)
			}
		}
	}
}

// timeoutMillis lets the broker give up, and say why, before the client does.
const timeoutMillis = 2500

func brokerError(code int16) error {
	if code == 0 {
		return nil
	}
	return kafka.Error(code)
}
