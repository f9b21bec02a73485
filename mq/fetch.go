package mq

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"github.com/segmentio/kafka-go/protocol"
	"github.com/segmentio/kafka-go/protocol/fetch"

	"flashsale/internal/chain"
)

// fetchRequest gets its records back as bytes. kafka-go would keep a 64 KiB page for each message
// of the reply until all are read: gigabytes, for a backlog of single orders.
type fetchRequest struct {
	*fetch.Request
	version int16
}

// fetchResponse is fetch.Response from the correlation id on, with the records left as they came.
type fetchResponse struct {
	CorrelationID  int32 `kafka:"min=v0,max=v11"`
	ThrottleTimeMs int32 `kafka:"min=v1,max=v11"`
	ErrorCode      int16 `kafka:"min=v7,max=v11"`
	SessionID      int32 `kafka:"min=v7,max=v11"`
	Topics         []struct {
		Topic      string `kafka:"min=v0,max=v11"`
		Partitions []struct {
			Partition            int32                       `kafka:"min=v0,max=v11"`
			ErrorCode            int16                       `kafka:"min=v0,max=v11"`
			HighWatermark        int64                       `kafka:"min=v0,max=v11"`
			LastStableOffset     int64                       `kafka:"min=v4,max=v11"`
			LogStartOffset       int64                       `kafka:"min=v5,max=v11"`
			AbortedTransactions  []fetch.ResponseTransaction `kafka:"min=v4,max=v11"`
			PreferredReadReplica int32                       `kafka:"min=v11,max=v11"`
			Batches              []byte                      `kafka:"min=v0,max=v11"`
		} `kafka:"min=v0,max=v11"`
	} `kafka:"min=v0,max=v11"`
}

func (*fetchResponse) ApiKey() protocol.ApiKey { return protocol.Fetch } //nolint:revive // kafka-go's spelling.

// Required is how kafka-go tells the version that the broker agreed to.
func (r *fetchRequest) Required(versions map[protocol.ApiKey]int16) bool {
	r.version = versions[protocol.Fetch]
	return true
}

// RawExchange has the connection to itself, which is closed after any error.
func (r *fetchRequest) RawExchange(conn io.ReadWriter) (protocol.Message, error) {
	if err := protocol.WriteRequest(conn, r.version, 0, clientID, r.Request); err != nil {
		return nil, err
	}
	var size uint32
	if err := binary.Read(conn, binary.BigEndian, &size); err != nil {
		return nil, err
	}
	// A broker sends its first message whole, even if that is over the limit.
	if size > 2*maxFetchBytes {
		return nil, fmt.Errorf("a reply of %d bytes is more than was asked for", size)
	}
	reply := make([]byte, size)
	if _, err := io.ReadFull(conn, reply); err != nil {
		return nil, err
	}
	response := new(fetchResponse)
	return response, protocol.Unmarshal(reply, r.version, response)
}

// batchHeaderBytes is a record batch's offset, and the length of the rest.
const batchHeaderBytes = 8 + 4

// readBatches has kafka-go decode one batch at a time. A broker may cut the last one short.
func readBatches(batches []byte, from int64) (records []chain.Record, err error) {
	var framed bytes.Buffer
	for err == nil && len(batches) >= batchHeaderBytes {
		size := batchHeaderBytes + int(binary.BigEndian.Uint32(batches[8:]))
		if size > len(batches) {
			break
		}
		framed.Reset()
		framed.Write(binary.BigEndian.AppendUint32(framed.AvailableBuffer(), uint32(size)))
		framed.Write(batches[:size])
		batches = batches[size:]

		var set protocol.RecordSet
		if _, err = set.ReadFrom(&framed); err == nil {
			records, err = appendRecords(records, set.Records, from)
		}
	}
	return records, err
}

func appendRecords(records []chain.Record, batch protocol.RecordReader, from int64) ([]chain.Record, error) {
	for batch != nil {
		record, err := batch.ReadRecord()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return records, err
		}
		value, err := protocol.ReadAll(record.Value)
		if record.Value != nil {
			err = errors.Join(err, record.Value.Close())
		}
		if err != nil {
			return records, err
		}
		if record.Offset >= from {
			records = append(records, chain.Record{Offset: record.Offset, Value: value})
		}
	}
	return records, nil
}
