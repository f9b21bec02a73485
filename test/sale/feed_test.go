package sale_test

import (
	"math/rand/v2"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"flashsale/internal/client"
	"flashsale/internal/sale"
	"flashsale/internal/wire"
	"flashsale/mq"
	"flashsale/test/shop"
)

// byItem keeps the order within each item, which is the only order that the feed promises.
func byItem(events []wire.Event) map[string][]string {
	ids := map[string][]string{}
	for i := range events {
		ids[events[i].ItemID] = append(ids[events[i].ItemID], events[i].ID)
	}
	return ids
}

func TestFeedNeitherSkipsNorRepeatsWhileLanesCommit(t *testing.T) {
	t.Parallel()
	const items, orders = 8, 600
	s := shop.New(t)
	instances := []*shop.Counter{s.Start(shop.AllRoles).Counter, s.Start(shop.AllRoles).Counter}
	a := instances[0]
	for i := range items {
		a.Put(t, strconv.Itoa(i), orders, wire.Settings{HoldSeconds: longHold})
	}
	var bought atomic.Bool
	go func() {
		defer bought.Store(true)
		shop.Tally(orders, 32, func(i int) string {
			order, err := instances[i%2].Try(strconv.Itoa(i/2%items), user(i), "k", 1)
			if err == nil && i%3 == 0 {
				order, err = instances[i%2].Backend.Cancel(t.Context(), order.ID)
			}
			return shop.Verdict(order, err)
		})
	}()

	// Small pages end in the middle of entries, and each is asked of either instance.
	type reader struct {
		path, cursor string
		events       []wire.Event
	}
	everything, cancels := &reader{path: "/v1/admin/events?"}, &reader{path: "/v1/admin/events?type=order.cancelled"}
	random := rand.New(rand.NewPCG(1, 2))
	readToTheEnd := func() {
		for _, r := range []*reader{everything, cancels} {
			for before := "none"; r.cursor != before; {
				page := readPage[wire.Event](t, instances[random.IntN(2)], r.path, 1+random.IntN(40), r.cursor)
				require.NotEmpty(t, page.NextCursor)
				before, r.cursor, r.events = r.cursor, page.NextCursor, append(r.events, page.Data...)
			}
		}
	}
	shop.Await(t, "the buyers are done", func() bool { readToTheEnd(); return bought.Load() })
	for i := range items {
		a.Drain(t, strconv.Itoa(i))
	}
	readToTheEnd()

	assert.Len(t, everything.events, items+orders+orders/3)
	assert.Len(t, cancels.events, orders/3)
	assert.Equal(t, wire.Counts{Total: items * orders, Available: items*orders - orders*2/3, Held: orders * 2 / 3}, shop.Ledger(everything.events))
	assert.Equal(t, byItem(shop.All(t, a.Admin.Events(t.Context(), client.EventFilter{}))), byItem(everything.events))
	assert.Equal(t, byItem(shop.All(t, a.Admin.Events(t.Context(), client.EventFilter{Type: "order.cancelled"}))), byItem(cancels.events))
}

func TestMessagesDeliveredTwiceCountOnce(t *testing.T) {
	t.Parallel()
	s := shop.NewReal(t)
	c := s.Start(shop.AllRoles)
	c.Put(t, "cap", 1, wire.Settings{HoldSeconds: longHold})
	shop.Must(c.Backend.Cancel(t.Context(), c.Buy(t, "cap", "ann").ID))(t)

	log, lane := mq.NewKafka(mq.Config{Brokers: strings.Split(s.Servers.Kafka, ","), Topic: s.Servers.Namespace}), sale.LaneOf("cap", shop.Lanes)
	defer log.Close()
	records, _, err := log.Read(t.Context(), lane, 0)
	require.NoError(t, err)
	require.GreaterOrEqual(t, len(records), 3)
	for _, record := range records {
		shop.Must(log.Append(t.Context(), lane, record.Value))(t)
	}

	c.Buy(t, "cap", "bob") // The books reach this order only through the copies.
	assert.Equal(t, "sold_out", shop.Verdict(c.Try("cap", "cy", "k", 1)))
	assert.Equal(t, 1, new(c.Check(t, "cap", wire.Counts{Total: 1, Held: 1})).Count("order.cancelled"))
}
