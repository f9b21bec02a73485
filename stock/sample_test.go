package stock

import (
	"encoding/json"
	"flag"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"flashsale/internal/sale"
)

var writeSamples = flag.Bool("write-samples", false, "store a sample of today's keys in testdata")

const samplePath = "testdata/lane-" + format + ".json"

func buyAgain(s *Store) (Verdict, error) {
	return s.Buy(Purchase{Actor: sale.ByBuyer, ItemID: "hat", UserID: "ann", Quantity: 2, Key: "again"})
}

// writeSample leaves something in every key.
func writeSample(t *testing.T) {
	r := newRig(t, newPlace(t), Lua)
	r.takeClock(saleStart)
	r.open()
	r.do(put("hat", 5, sale.Settings{Name: "A red hat", PerUserLimit: 3, HoldSeconds: 60, Waves: []sale.Wave{{At: saleStart + 1000, Stock: 1}}}))
	r.do(put("cap", 1, sale.Settings{}))
	paid := r.order(buy("hat", "ann"))
	r.batch(buyAgain, onOrder(paid.ID, Confirm("pay-1")), onOrder(paid.ID, Confirm("pay-2")), adjust("hat", 2, "restock", "found"))
	r.batch(buy("cap", "bob"), setPhase("cap", sale.Closed))
	r.logAll()
	r.do(buy("hat", "cy"))
	text, err := json.MarshalIndent(r.dump(), "", "  ")
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(samplePath, append(text, '\n'), 0o644))
}

func sampleLane(t *testing.T, where place, path Path) *rig {
	text, err := os.ReadFile(samplePath)
	require.NoError(t, err, "run go test ./stock -run Sample -write-samples")
	var keys map[string]storedKey
	require.NoError(t, json.Unmarshal(text, &keys))
	r := newRig(t, where, path)
	r.restore(keys)
	return r
}

func TestSampleOfALane(t *testing.T) {
	if *writeSamples {
		writeSample(t)
	}
	onBothPaths(t, func(t *testing.T, where place, path Path) {
		r := sampleLane(t, where, path)
		setClock := r.takeClock(saleStart)
		for name, key := range r.dump() {
			assert.NotZero(t, len(key.Hash)+len(key.Sorted)+len(key.List), name)
		}
		unlogged := r.logAll()
		require.Len(t, unlogged, 1)
		assert.Contains(t, unlogged[0].Body, "\tcy\t")
		listed, err := r.Items(t.Context(), "", 10)
		require.NoError(t, err)
		require.Len(t, listed, 2)
		assert.Equal(t, sale.Closed, listed[0].Phase)
		assert.Equal(t, "A red hat", listed[1].Name)

		paid, held := r.order(buy("hat", "ann")), r.order(buyAgain)
		assert.Equal(t, "pay-1", paid.PaymentRef)
		assert.Equal(t, paid.ID, held.Previous)
		assert.Equal(t, Outcome(sale.PaymentConflict), r.do(onOrder(paid.ID, Confirm("pay-2"))).Outcome)
		assert.Equal(t, Replayed, r.do(adjust("hat", 2, "restock", "found")).Outcome)
		assert.Equal(t, sale.Counts{Total: 7, Available: 3, Held: 3, Sold: 1}, r.counts("hat"))

		setClock(saleStart + 60_000)
		assert.EqualValues(t, 2, r.do(expire).Number)
		assert.Equal(t, sale.Counts{Total: 7, Available: 6, Sold: 1}, r.counts("hat"))
		bobs := func(s *Store) (Verdict, error) { return s.List("cap", "bob", 0, 1) }
		assert.Equal(t, "bob", r.order(bobs).UserID)
		r.tidy(unlogged[0].Seq)
		assert.Equal(t, InBooks, r.do(bobs).Outcome)
	})
}

func TestKeysOfAnotherFormatAreRefusedAndLeftAlone(t *testing.T) {
	onBothPaths(t, func(t *testing.T, where place, path Path) {
		r := sampleLane(t, where, path)
		require.NoError(t, r.direct.HSet(t.Context(), r.lanes[0].keys.meta, "format", "99").Err())
		want := r.dump()
		_, markErr := r.Mark(t.Context(), 0, Progress{})
		for _, err := range []error{r.batch(buy("hat", "dee"))[0].err, markErr, r.Rebuild(t.Context(), 0, nil), r.Status(t.Context())[0].Err} {
			assert.ErrorContains(t, err, `the keys in Redis have format "99"`)
		}
		r.tidy(1000)
		assert.Equal(t, want, r.dump())
	})
}
