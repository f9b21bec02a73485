// Package mq is the log: one Kafka partition for each lane, or a table in the embedded database.
package mq

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/segmentio/kafka-go"

	"flashsale/internal/merge"
)

const (
	clientID    = "flashsale"
	callTimeout = 3 * time.Second
)

// ErrOutOfRange is an offset before the log's start or past its end.
var ErrOutOfRange = errors.New("the offset is outside the log")

// Config says where the log is. The topic's name is also the consumer group's.
type Config struct {
	Brokers []string
	Topic   string
	Access
}

// Kafka is the log on real brokers. It uses kafka-go's protocol layer, since the Writer and the
// Reader hide offsets, retry by themselves and skip lost messages without a word.
type Kafka struct {
	topic     string
	client    *kafka.Client
	transport *kafka.Transport
	// leaders is each partition's broker, or nil after an error.
	leaders atomic.Pointer[map[int]int]

	appends      *merge.Queue[int, *appendCall]
	reads, tails *merge.Queue[int, *readCall]
}

// NewKafka connects on first use.
func NewKafka(config Config) *Kafka {
	transport := &kafka.Transport{
		ClientID: clientID, DialTimeout: callTimeout, MetadataTTL: 2 * time.Second, MetadataTopics: []string{config.Topic},
		TLS: config.TLS, SASL: config.SASL,
	}
	k := &Kafka{
		topic: config.Topic, transport: transport,
		client: &kafka.Client{Addr: kafka.TCP(config.Brokers...), Transport: transport, Timeout: 5 * callTimeout},
	}
	k.appends, k.reads, k.tails = merge.New[int](k.produce), merge.New[int](k.fetch), merge.New[int](k.fetch)
	return k
}

// Close drops the connections.
func (k *Kafka) Close() { k.transport.CloseIdleConnections() }

func (k *Kafka) partitions(ctx context.Context) ([]kafka.Partition, error) {
	metadata, err := k.client.Metadata(ctx, &kafka.MetadataRequest{Topics: []string{k.topic}})
	if err != nil {
		return nil, fmt.Errorf("cannot reach Kafka: %w", err)
	}
	if len(metadata.Topics) != 1 {
		return nil, kafka.UnknownTopicOrPartition
	}
	return metadata.Topics[0].Partitions, metadata.Topics[0].Error
}

// leader says which calls can share a request. Lanes on other brokers do not wait for this one.
func (k *Kafka) leader(ctx context.Context, lane int) (int, error) {
	if leaders := k.leaders.Load(); leaders != nil {
		return (*leaders)[lane], nil
	}
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	partitions, err := k.partitions(ctx)
	if err != nil {
		return 0, err
	}
	leaders := map[int]int{}
	for _, partition := range partitions {
		leaders[partition.ID] = partition.Leader.ID
		if partition.Leader.Host == "" {
			leaders[partition.ID] = -1
		}
	}
	k.leaders.Store(&leaders)
	return leaders[lane], nil
}

func (k *Kafka) roundTrip(request kafka.Request) (kafka.Response, error) {
	// The request belongs to several lanes, so none of their contexts may end it.
	ctx, cancel := context.WithTimeout(context.Background(), callTimeout)
	defer cancel()
	return k.transport.RoundTrip(ctx, k.client.Addr, request)
}

// failed forgets the leaders, since a moved partition is a likely cause.
func (k *Kafka) failed(doing string, err error) error {
	k.leaders.Store(nil)
	return fmt.Errorf("%s Kafka: %w", doing, err)
}

// Bounds returns the offset of a lane's oldest message, and the offset after its newest.
func (k *Kafka) Bounds(ctx context.Context, lane int) (start, end int64, err error) {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	reply, err := k.client.ListOffsets(ctx, &kafka.ListOffsetsRequest{
		Topics: map[string][]kafka.OffsetRequest{k.topic: {kafka.FirstOffsetOf(lane), kafka.LastOffsetOf(lane)}},
	})
	if err == nil {
		err = errNoAnswer
		for _, partition := range reply.Topics[k.topic] {
			start, end, err = partition.FirstOffset, partition.LastOffset, partition.Error
		}
	}
	if err == nil && (start < 0 || end < 0) {
		err = errNoAnswer
	}
	if err != nil {
		return 0, 0, k.failed("ask offsets of", err)
	}
	return start, end, nil
}

var errNoAnswer = errors.New("the reply leaves the partition out")

// Commit shows the books' offsets, by lane, to the usual lag tools. Nothing resumes from them.
func (k *Kafka) Commit(ctx context.Context, offsets map[int]int64) error {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	var commits []kafka.OffsetCommit
	for lane, offset := range offsets {
		commits = append(commits, kafka.OffsetCommit{Partition: lane, Offset: offset})
	}
	reply, err := k.client.OffsetCommit(ctx, &kafka.OffsetCommitRequest{
		GroupID: k.topic, GenerationID: -1, Topics: map[string][]kafka.OffsetCommit{k.topic: commits},
	})
	if err != nil {
		return err
	}
	for _, partition := range reply.Topics[k.topic] {
		if partition.Error != nil {
			return partition.Error
		}
	}
	return nil
}
