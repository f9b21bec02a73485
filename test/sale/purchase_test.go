// Package sale_test follows whole sales through the API, and checks the books after each.
package sale_test

import (
	"net/http"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"flashsale/internal/client"
	"flashsale/internal/wire"
	"flashsale/test/shop"
)

// longHold outlasts any test, and shortHold is the shortest there is.
const longHold, shortHold = 3600, 1

type verdicts = map[string]int

func user(i int) string { return "u" + strconv.Itoa(i) }

func fromNow(d time.Duration) *time.Time {
	return new(time.Now().Add(d).UTC().Truncate(time.Millisecond))
}

// scenario is a test that keeps to one item, so that many can share two instances.
type scenario func(t *testing.T, a, b *shop.Counter, item string)

func runScenarios(t *testing.T, scenarios map[string]scenario) {
	t.Helper()
	s := shop.New(t)
	a, b := s.Start(shop.AllRoles), s.Start(shop.AllRoles)
	// Most of the time goes to waiting for holds, so all run at once, whatever -parallel says.
	var running sync.WaitGroup
	for name, run := range scenarios {
		running.Go(func() { t.Run(name, func(t *testing.T) { run(t, a.Counter, b.Counter, name) }) })
	}
	running.Wait()
}

func TestPurchases(t *testing.T) {
	t.Parallel()
	runScenarios(t, map[string]scenario{
		"two ask for more than is left": twoAskForMoreThanIsLeft,
		"a refusal burns no stock":      refusalBurnsNoStock,
		"one key in parallel":           oneKeyInParallel,
		"a refusal is not remembered":   refusalIsNotRemembered,
	})
}

func twoAskForMoreThanIsLeft(t *testing.T, a, b *shop.Counter, item string) {
	a.Put(t, item, 3, wire.Settings{})
	pair := shop.Tally(2, 2, func(i int) string { return shop.Verdict([]*shop.Counter{a, b}[i].Try(item, user(i), "k", 2)) })
	assert.Equal(t, verdicts{shop.OK: 1, "insufficient_stock": 1}, pair)
	assert.Equal(t, "confirmed", b.Buy(t, item, "third").Status)
	assert.Equal(t, "sold_out", shop.Verdict(a.Try(item, "fourth", "k", 1)))
	a.Check(t, item, wire.Counts{Total: 3, Sold: 3})
}

func refusalBurnsNoStock(t *testing.T, a, b *shop.Counter, item string) {
	a.Put(t, item, 100, wire.Settings{PerUserLimit: 1})
	got := shop.Tally(100, 100, func(i int) string {
		return shop.Verdict([]*shop.Counter{a, b}[i%2].Try(item, "ann", strconv.Itoa(i), 1))
	})
	assert.Equal(t, verdicts{shop.OK: 1, "limit_exceeded": 99}, got)
	a.Check(t, item, wire.Counts{Total: 100, Available: 99, Sold: 1})
}

func oneKeyInParallel(t *testing.T, a, b *shop.Counter, item string) {
	a.Put(t, item, 100, wire.Settings{})
	got := shop.Tally(50, 50, func(i int) string { return shop.Verdict([]*shop.Counter{a, b}[i%2].Try(item, "ann", "k", 2)) })
	assert.Equal(t, verdicts{shop.OK: 50}, got)
	assert.Len(t, a.Check(t, item, wire.Counts{Total: 100, Available: 98, Sold: 2}).Orders, 1)
}

func refusalIsNotRemembered(t *testing.T, a, b *shop.Counter, item string) {
	a.Put(t, item, 0, wire.Settings{})
	assert.Equal(t, "sold_out", shop.Verdict(b.Try(item, "ann", "k", 1)))
	shop.Must(a.Admin.Adjust(t.Context(), item, "more", wire.Adjustment{Delta: 2, Reason: "delivery"}))(t)
	shop.Await(t, "the other instance sells again", func() bool { return shop.Verdict(b.Try(item, "ann", "k", 2)) == shop.OK })
	a.Check(t, item, wire.Counts{Total: 2, Sold: 2})
}

func TestLimitHoldsWithoutTheBooks(t *testing.T) {
	t.Parallel()
	s := shop.New(t)
	c := s.Start(shop.NoConsumer)
	c.Put(t, "cap", 10, wire.Settings{PerUserLimit: 2, HoldSeconds: longHold})
	got := shop.Tally(3, 3, func(i int) string { return shop.Verdict(c.Try("cap", "ann", strconv.Itoa(i), 1)) })
	require.Equal(t, verdicts{shop.OK: 2, "limit_exceeded": 1}, got)

	held := shop.All(t, c.Backend.BuyerOrders(t.Context(), "cap", "ann"))
	require.Len(t, held, 2)
	shop.Must(c.Backend.Cancel(t.Context(), held[0].ID))(t)
	c.Put(t, "cap", 10, wire.Settings{PerUserLimit: 2, HoldSeconds: shortHold})
	unpaid := shop.Must(c.Try("cap", "ann", "after the cancel", 1))(t)
	c.AwaitStatus(t, unpaid.ID, "expired")
	c.Put(t, "cap", 10, wire.Settings{PerUserLimit: 2, HoldSeconds: longHold})
	shop.Must(c.Try("cap", "ann", "after the expiry", 1))(t)
	assert.Equal(t, "limit_exceeded", shop.Verdict(c.Try("cap", "ann", "one too many", 1)))

	s.Start(shop.Consumer)
	c.Check(t, "cap", wire.Counts{Total: 10, Available: 8, Held: 2})
}

func TestRetryGetsItsOwnOrder(t *testing.T) {
	t.Parallel()
	c := shop.Open(t)
	c.Put(t, "last", 1, wire.Settings{})
	won := c.Buy(t, "last", "ann")

	for _, step := range []struct {
		after  string
		change func()
	}{
		{"sell-out", func() {}},
		{"a pause", func() { shop.Must(c.Admin.Pause(t.Context(), "last"))(t) }},
		{"the sale's end", func() { c.Put(t, "last", 1, wire.Settings{EndsAt: fromNow(-time.Hour)}) }},
		{"a restart", c.Restart},
		{"a rebuild", c.EmptyRedis},
	} {
		step.change()
		retry := shop.Request{Route: "POST /v1/items/last/orders", Keys: []string{"key of ann"}, Body: `{"user_id": "ann"}`}
		answer := c.Send(t, retry)
		assert.Equal(t, won, shop.Decode[wire.Order](t, answer, http.StatusCreated), "after %s", step.after)
		assert.Equal(t, "true", answer.Header.Get("Idempotent-Replayed"), "after %s", step.after)
		assert.Equal(t, "idempotency_key_reused", shop.Verdict(c.Try("last", "ann", "key of ann", 2)), "after %s", step.after)
	}
	c.Check(t, "last", wire.Counts{Total: 1, Sold: 1})
}

func TestWinnerIsServedBeforeTheBooksHaveTheOrder(t *testing.T) {
	t.Parallel()
	s := shop.New(t)
	c := s.Start(shop.NoConsumer)
	c.Put(t, "cap", 5, wire.Settings{HoldSeconds: longHold})
	order := c.Buy(t, "cap", "ann")
	assert.Equal(t, order, shop.Must(c.Backend.Order(t.Context(), order.ID))(t))
	paid := shop.Must(c.Backend.Confirm(t.Context(), order.ID, "pay-1"))(t)
	assert.Equal(t, "confirmed", paid.Status)
	assert.Empty(t, shop.All(t, c.Admin.Orders(t.Context(), client.OrderFilter{})))

	s.Start(shop.Consumer)
	assert.Equal(t, []wire.Order{paid}, c.Check(t, "cap", wire.Counts{Total: 5, Available: 4, Sold: 1}).Orders)
}

func TestPreloadingAgainNeverRefills(t *testing.T) {
	t.Parallel()
	s := shop.New(t)
	c := s.Start(shop.NoConsumer)
	c.Put(t, "cap", 10, wire.Settings{})
	for i := range 6 {
		c.Buy(t, "cap", user(i))
	}
	assert.EqualValues(t, 4, c.Put(t, "cap", 10, wire.Settings{}).Available)
	c.Restart()
	assert.EqualValues(t, 4, c.Put(t, "cap", 10, wire.Settings{}).Available)

	s.EmptyRedis()
	// Long enough for a rebuild that wrongly went ahead without the books.
	for until := time.Now().Add(time.Second); time.Now().Before(until); time.Sleep(100 * time.Millisecond) {
		for _, request := range []shop.Request{
			{Route: "PUT /v1/admin/items/cap", Body: `{"stock": 10}`},
			{Route: "GET /v1/admin/items/cap"},
			{Route: "POST /v1/items/cap/orders", Keys: []string{"k"}, Body: `{"user_id": "late"}`},
		} {
			assert.Equal(t, "unavailable", shop.Decode[wire.Problem](t, shop.Must(c.SendOnce(request))(t), http.StatusServiceUnavailable).Code)
		}
	}

	s.Start(shop.Consumer)
	assert.EqualValues(t, 4, c.Put(t, "cap", 10, wire.Settings{}).Available)
	c.Check(t, "cap", wire.Counts{Total: 10, Available: 4, Sold: 6})
}
