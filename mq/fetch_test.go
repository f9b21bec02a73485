package mq

import (
	"bytes"
	"encoding/binary"
	"runtime"
	"strconv"
	"testing"

	"github.com/segmentio/kafka-go/protocol"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// batchesOfOne is what a broker stores of so many appends; each message is its own offset.
func batchesOfOne(t *testing.T, count int) (batches []byte) {
	for offset := range count {
		set := protocol.RecordSet{Version: 2, Records: protocol.NewRecordReader(protocol.Record{Value: protocol.NewBytes([]byte(strconv.Itoa(offset)))})}
		var framed bytes.Buffer
		_, err := set.WriteTo(&framed)
		require.NoError(t, err)
		batch := framed.Bytes()[4:]
		binary.BigEndian.PutUint64(batch, uint64(offset))
		batches = append(batches, batch...)
	}
	return batches
}

func TestABacklogOfSmallMessagesIsReadInLittleMemory(t *testing.T) {
	batches := batchesOfOne(t, 4000)
	var before, after runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&before)
	records, err := readBatches(batches, 0)
	runtime.GC()
	runtime.ReadMemStats(&after)

	require.NoError(t, err)
	require.Len(t, records, 4000)
	assert.Equal(t, "3999", string(records[3999].Value))
	assert.Less(t, int64(after.HeapAlloc)-int64(before.HeapAlloc), int64(32<<20), "a page for each message would be 250 MiB")
}

func TestACutBatchIsLeftForTheNextReadAndADamagedOneIsAnError(t *testing.T) {
	batches := batchesOfOne(t, 3)
	for cut := 1; cut < len(batches)/3; cut++ {
		records, err := readBatches(batches[:len(batches)-cut], 1)
		require.NoError(t, err)
		require.Len(t, records, 1)
		assert.EqualValues(t, 1, records[0].Offset)
	}

	batches[len(batches)-2]++
	_, err := readBatches(batches, 0)
	assert.ErrorContains(t, err, "checksum")
}
