package service_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"flashsale/internal/chain"
	"flashsale/internal/sale"
	"flashsale/service"
)

func TestRelayReadsWhatLiesBeforeItsOwnMessage(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	p, bobs := w.selling(1), hatSold(1, "bob")
	// A second Redis primary sells the same hat, and its relay is a moment faster.
	p.link.beforeAppend.Store(new(func(anns []byte) error {
		parsed, err := chain.ParseMessage(anns)
		w.write(message(parsed.Expected, entryAfter(parsed.Expected.Head, bobs)))
		return err
	}))
	assert.Equal(t, sale.SoldOut, code(surely(t, p.buy("ann"))))

	order, err := surely(t, p.buy("bob"))
	require.NoError(t, err)
	assert.Equal(t, bobs.Order, order.Order)
	assert.Equal(t, []string{"bob"}, w.buyers())
}

func TestWriteThatLandsDespiteItsErrorCountsOnce(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	p := w.selling(5)
	p.link.beforeAppend.Store(new(func(anns []byte) error {
		w.write(anns)
		return errCut
	}))
	assert.Empty(t, code(surely(t, p.buy("ann"))))
	assert.Equal(t, []string{"ann"}, w.buyers())
	rebuilds, _ := p.Mishaps()
	assert.Zero(t, rebuilds)
}

func TestNothingIsFinalWhileTheLogLacksWhatItRestsOn(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	p := w.selling(1)
	p.link.cut.Store(true)
	first, err := p.buy("ann")()
	require.NoError(t, err)
	assert.Equal(t, service.Receipt{Created: true}, first.Receipt)
	assert.Equal(t, sale.Unavailable, code(p.buy("bob")()))
	again, err := p.buy("ann")()
	require.NoError(t, err)
	assert.Equal(t, service.Receipt{Replayed: true}, again.Receipt)

	p.link.cut.Store(false)
	assert.Equal(t, sale.SoldOut, code(surely(t, p.buy("bob"))))
	assert.Equal(t, []string{"ann"}, w.buyers())
}

func TestLaneThatIsNotCheckedAgainstTheLogDoesNotGuess(t *testing.T) {
	t.Parallel()
	p := newWorld(t).selling(0)
	pause := func() (service.Item, error) { return p.SetPhase("hat", sale.Paused) }
	require.Empty(t, code(surely(t, pause)))
	require.Equal(t, sale.SalePaused, code(surely(t, p.buy("ann"))))

	p.link.cut.Store(true)
	require.Eventually(t, func() bool { return code(p.buy("ann")()) == sale.Unavailable }, patience, 20*time.Millisecond)
	assert.Equal(t, sale.Unavailable, code(p.Item("no such item")))
	// Elsewhere the item may have been resumed, or given other settings.
	item, err := pause()
	require.NoError(t, err)
	assert.False(t, item.Durable)
	item, err = p.PutItem("hat", 0, sale.Settings{})
	require.NoError(t, err)
	assert.False(t, item.Durable)
}

func TestProcessCutOffFromTheLogGivesUpItsLanes(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	both := map[string]*process{"ann": w.selling(5), "bob": w.start(allRoles)}
	for user, p := range both { // One of the two has the lane.
		p.link.cut.Store(true)
		assert.Empty(t, code(surely(t, p.buy(user))))
		assert.Contains(t, w.buyers(), user)
		p.link.cut.Store(false)
	}
}
