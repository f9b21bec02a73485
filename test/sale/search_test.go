package sale_test

import (
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"flashsale/internal/wire"
	"flashsale/test/shop"
)

// readPage takes a path whose query may be continued.
func readPage[T any](t *testing.T, c *shop.Counter, path string, limit int, cursor string) wire.Page[T] {
	t.Helper()
	page := shop.Decode[wire.Page[T]](t, c.Send(t, shop.Request{Route: fmt.Sprintf("GET %s&limit=%d&cursor=%s", path, limit, cursor)}), http.StatusOK)
	require.LessOrEqual(t, len(page.Data), limit)
	return page
}

func walkPages[T any](t *testing.T, c *shop.Counter, path string, limit int) (rows []T) {
	t.Helper()
	for cursor := ""; ; {
		page := readPage[T](t, c, path, limit, cursor)
		if rows, cursor = append(rows, page.Data...), page.NextCursor; cursor == "" {
			return rows
		}
		require.Len(t, page.Data, limit, "a page before the last")
	}
}

// mixedOrders buys in parallel, so that many orders share a millisecond, and gives each a fate.
func mixedOrders(t *testing.T, c *shop.Counter, items []string, n int) []wire.Order {
	t.Helper()
	for _, item := range items {
		c.Put(t, item, int64(n), wire.Settings{HoldSeconds: longHold})
	}
	orders := make([]wire.Order, n)
	require.Equal(t, verdicts{shop.OK: n}, shop.Tally(n, 20, func(i int) string {
		order, err := c.Try(items[i%len(items)], user(i%2), strconv.Itoa(i), 1)
		switch fate := i % 5; {
		case err != nil:
		case fate == 0:
			order, err = c.Backend.Cancel(t.Context(), order.ID)
		case fate > 1:
			order, err = c.Backend.Confirm(t.Context(), order.ID, "pay-"+strconv.Itoa(i%7))
		}
		orders[i] = order
		return shop.Verdict(order, err)
	}))
	for _, item := range items {
		c.Drain(t, item)
	}
	return orders
}

func TestSearchByAnyMixOfFilters(t *testing.T) {
	t.Parallel()
	c := shop.Open(t).Counter
	made := mixedOrders(t, c, []string{"cap", "hat", "mug"}, 120)
	all := walkPages[wire.Order](t, c, "/v1/admin/orders?", 7)
	require.ElementsMatch(t, made, all)
	require.True(t, slices.IsSortedFunc(all, func(a, b wire.Order) int { return a.CreatedAt.Compare(b.CreatedAt) }))

	// The filters are taken from one order, so that every mix finds something.
	sample := all[40+slices.IndexFunc(all[40:], func(o wire.Order) bool { return o.Status == "confirmed" })]
	from, to := all[20].CreatedAt, sample.CreatedAt.Add(time.Microsecond)
	filters := []struct {
		name, value string
		matches     func(wire.Order) bool
	}{
		{"item_id", sample.ItemID, func(o wire.Order) bool { return o.ItemID == sample.ItemID }},
		{"user_id", sample.UserID, func(o wire.Order) bool { return o.UserID == sample.UserID }},
		{"status", sample.Status, func(o wire.Order) bool { return o.Status == sample.Status }},
		{"payment_ref", *sample.PaymentRef, func(o wire.Order) bool { return o.PaymentRef != nil && *o.PaymentRef == *sample.PaymentRef }},
		{"from", from.In(time.FixedZone("", 8*3600)).Format(time.RFC3339Nano), func(o wire.Order) bool { return !o.CreatedAt.Before(from) }},
		{"to", to.Format(time.RFC3339Nano), func(o wire.Order) bool { return o.CreatedAt.Before(to) }},
	}
	for mix := range 1 << len(filters) {
		query, want := url.Values{}, slices.Clone(all)
		for i, filter := range filters {
			if mix>>i&1 == 1 {
				query.Set(filter.name, filter.value)
				want = slices.DeleteFunc(want, func(o wire.Order) bool { return !filter.matches(o) })
			}
		}
		assert.Equal(t, want, walkPages[wire.Order](t, c, "/v1/admin/orders?"+query.Encode(), len(want)/2+1), query)
	}

	assert.Equal(t, all, walkPages[wire.Order](t, c, "/v1/admin/orders?from=0001-01-01T00:00:00+08:00&to=9999-12-31T23:59:59Z", 1000))
	assert.Empty(t, walkPages[wire.Order](t, c, "/v1/admin/orders?to=1970-01-01T00:00:00Z", 1))
	assert.Empty(t, walkPages[wire.Order](t, c, "/v1/admin/orders?to="+all[0].CreatedAt.Format(time.RFC3339Nano), 1), "an end is exclusive")
}

func TestAnEmptyFilterIsRefused(t *testing.T) {
	t.Parallel()
	c := shop.Open(t).Counter
	c.Put(t, "cap", 1, wire.Settings{})
	for list, filters := range map[string][]string{
		"/v1/admin/orders?":  {"item_id", "user_id", "status", "payment_ref", "from", "to"},
		"/v1/admin/refunds?": {"item_id"},
		"/v1/admin/events?":  {"item_id", "type", "order_id"},
	} {
		for _, name := range filters {
			for _, query := range []string{name + "=", name} {
				problem := shop.Decode[wire.Problem](t, c.Send(t, shop.Request{Route: "GET " + list + query}), http.StatusUnprocessableEntity)
				assert.Equal(t, []string{"invalid_field", name}, []string{problem.Code, problem.Field}, list+query)
			}
		}
		shop.Decode[wire.Page[any]](t, c.Send(t, shop.Request{Route: "GET " + list + "cursor=&limit="}), http.StatusOK)
	}
	problem := shop.Decode[wire.Problem](t, c.Send(t, shop.Request{Route: "GET /v1/items/cap/orders?user_id="}), http.StatusUnprocessableEntity)
	assert.Contains(t, problem.Detail, "must not be empty")
}

func TestPagesOfRefundsAndOfABuyersOrders(t *testing.T) {
	t.Parallel()
	c := shop.Open(t).Counter
	c.Put(t, "cap", 10, wire.Settings{})
	var newestFirst []wire.Order
	for i := range 7 {
		order := shop.Must(c.Try("cap", "ann", strconv.Itoa(i), 1))(t)
		newestFirst = slices.Insert(newestFirst, 0, shop.Must(c.Backend.Confirm(t.Context(), order.ID, "first"))(t))
	}
	require.Equal(t, verdicts{"payment_conflict": 14}, shop.Tally(14, 14, func(i int) string {
		return shop.Verdict(c.Backend.Confirm(t.Context(), newestFirst[i/2].ID, "pay-"+strconv.Itoa(i)))
	}))
	const ofAnn = "/v1/items/cap/orders?user_id=ann"
	assert.Equal(t, newestFirst, walkPages[wire.Order](t, c, ofAnn, 2))
	refunds := c.Check(t, "cap", wire.Counts{Total: 10, Available: 3, Sold: 7}).Refunds
	require.Len(t, refunds, 14)
	assert.Equal(t, refunds, walkPages[wire.Refund](t, c, "/v1/admin/refunds?", 3))

	cursor := readPage[wire.Order](t, c, ofAnn, 2, "").NextCursor
	for _, otherList := range []string{"/v1/items/cap/orders?user_id=bob", "/v1/admin/orders?", "/v1/admin/events?"} {
		answer := c.Send(t, shop.Request{Route: "GET " + otherList + "&cursor=" + cursor})
		assert.Equal(t, "cursor", shop.Decode[wire.Problem](t, answer, http.StatusUnprocessableEntity).Field)
	}
	shop.Must(c.Admin.CloseItem(t.Context(), "cap"))(t)
	awaitPurge(t, c, 0)
	assert.ElementsMatch(t, newestFirst[2:], readPage[wire.Order](t, c, ofAnn, 10, cursor).Data, "a cursor from Redis goes on in the books")
}
