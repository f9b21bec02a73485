package mq

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/segmentio/kafka-go"
)

// TopicSettings are the parts of a topic that the promises rest on.
type TopicSettings struct {
	// Replication is the number of replicas. To CreateTopic, 0 means three, or as many as there are brokers.
	Replication int
	// Retention is negative when messages are kept for ever. To CreateTopic, 0 means 30 days, or no change.
	Retention time.Duration

	// The rest are only reported.
	MinInSync       int
	RetentionBytes  int64
	CleanupPolicy   string
	UncleanElection bool
	UnderReplicated int
}

const defaultRetention = 30 * 24 * time.Hour

// CreateTopic makes the topic, or holds the one that exists to the settings that are given, and
// waits until every partition has a leader.
func (k *Kafka) CreateTopic(ctx context.Context, lanes int, settings TopicSettings) error {
	metadata, err := k.client.Metadata(ctx, &kafka.MetadataRequest{Topics: []string{k.topic}})
	if err != nil {
		return fmt.Errorf("cannot reach Kafka: %w", err)
	}
	existed := len(metadata.Topics) == 1 && metadata.Topics[0].Error == nil
	if !existed {
		replication := cmp.Or(settings.Replication, min(3, len(metadata.Brokers)))
		if err := k.create(ctx, lanes, replication, cmp.Or(settings.Retention, defaultRetention)); err != nil {
			return fmt.Errorf("create the topic %q: %w", k.topic, err)
		}
	}
	if err := k.awaitLeaders(ctx, lanes); err != nil || !existed {
		return err
	}
	if replicas := len(metadata.Topics[0].Partitions[0].Replicas); settings.Replication != 0 && settings.Replication != replicas {
		return fmt.Errorf("the topic %q exists with a replication factor of %d: change that with kafka-reassign-partitions", k.topic, replicas)
	}
	if settings.Retention != 0 {
		if err := k.setRetention(ctx, settings.Retention); err != nil {
			return fmt.Errorf("set the retention of the topic %q: %w", k.topic, err)
		}
	}
	return nil
}

func (k *Kafka) create(ctx context.Context, lanes, replication int, retention time.Duration) error {
	reply, err := k.client.CreateTopics(ctx, &kafka.CreateTopicsRequest{Topics: []kafka.TopicConfig{{
		Topic: k.topic, NumPartitions: lanes, ReplicationFactor: replication,
		ConfigEntries: []kafka.ConfigEntry{
			{ConfigName: "min.insync.replicas", ConfigValue: strconv.Itoa(min(2, replication))},
			{ConfigName: "retention.ms", ConfigValue: retentionMillis(retention)},
			{ConfigName: "retention.bytes", ConfigValue: "-1"},
			{ConfigName: "max.message.bytes", ConfigValue: strconv.Itoa(maxLaneBytes)}, // The brokers' own limit may be lower.
			{ConfigName: "cleanup.policy", ConfigValue: "delete"},
			{ConfigName: "unclean.leader.election.enable", ConfigValue: "false"},
		},
	}}})
	if err != nil || errors.Is(reply.Errors[k.topic], kafka.TopicAlreadyExists) {
		return err
	}
	return reply.Errors[k.topic]
}

func (k *Kafka) setRetention(ctx context.Context, retention time.Duration) error {
	reply, err := k.client.IncrementalAlterConfigs(ctx, &kafka.IncrementalAlterConfigsRequest{
		Resources: []kafka.IncrementalAlterConfigsRequestResource{{
			ResourceType: kafka.ResourceTypeTopic, ResourceName: k.topic,
			Configs: []kafka.IncrementalAlterConfigsRequestConfig{{Name: "retention.ms", Value: retentionMillis(retention)}},
		}},
	})
	if err != nil {
		return err
	}
	for _, resource := range reply.Resources {
		err = errors.Join(err, resource.Error)
	}
	return err
}

func retentionMillis(retention time.Duration) string {
	return strconv.FormatInt(max(-1, retention.Milliseconds()), 10)
}

func (k *Kafka) awaitLeaders(ctx context.Context, lanes int) error {
	deadline := time.Now().Add(time.Minute)
	for lane := 0; lane < lanes; {
		err := k.CheckTopic(ctx, lanes)
		if err == nil {
			_, _, err = k.Bounds(ctx, lane)
		}
		switch {
		case err == nil:
			lane++
		case errors.Is(err, errPartitions), ctx.Err() != nil, time.Now().After(deadline):
			return err
		default:
			time.Sleep(50 * time.Millisecond)
		}
	}
	return nil
}

var errPartitions = errors.New("the topic needs one partition for each lane")

// CheckTopic refuses a topic that is missing or does not match the books.
func (k *Kafka) CheckTopic(ctx context.Context, lanes int) error {
	partitions, err := k.partitions(ctx)
	switch {
	case errors.Is(err, kafka.UnknownTopicOrPartition):
		return fmt.Errorf("the topic %q does not exist: run `flashsale migrate`", k.topic)
	case err == nil && len(partitions) != lanes:
		return fmt.Errorf("%w: %q has %d, and the books have %d lanes", errPartitions, k.topic, len(partitions), lanes)
	}
	return err
}

// Settings reads the topic's settings from the brokers.
func (k *Kafka) Settings(ctx context.Context) (s TopicSettings, err error) {
	partitions, err := k.partitions(ctx)
	if err != nil {
		return s, err
	}
	for i, partition := range partitions {
		if i == 0 || len(partition.Replicas) < s.Replication {
			s.Replication = len(partition.Replicas)
		}
		if len(partition.Isr) < len(partition.Replicas) {
			s.UnderReplicated++
		}
	}
	reply, err := k.client.DescribeConfigs(ctx, &kafka.DescribeConfigsRequest{
		Resources: []kafka.DescribeConfigRequestResource{{ResourceType: kafka.ResourceTypeTopic, ResourceName: k.topic}},
	})
	if err != nil {
		return s, err
	}
	for _, resource := range reply.Resources {
		err = errors.Join(err, resource.Error)
		for _, entry := range resource.ConfigEntries {
			s.set(entry.ConfigName, entry.ConfigValue)
		}
	}
	return s, err
}

func (s *TopicSettings) set(name, value string) {
	number, _ := strconv.ParseInt(value, 10, 64)
	switch name {
	case "min.insync.replicas":
		s.MinInSync = int(number)
	case "retention.ms":
		if s.Retention = time.Duration(number) * time.Millisecond; s.Retention.Milliseconds() != number {
			s.Retention = -1
		}
	case "retention.bytes":
		s.RetentionBytes = number
	case "cleanup.policy":
		s.CleanupPolicy = value
	case "unclean.leader.election.enable":
		s.UncleanElection = value == "true"
	}
}
