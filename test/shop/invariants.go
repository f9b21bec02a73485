package shop

import (
	"maps"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"flashsale/internal/client"
	"flashsale/internal/wire"
)

// maxConnections, to each instance, keeps a test with two of them within 20,000 open files.
const maxConnections = 9500

// witness is the transport of all of a shop's clients. It notes each order that one of them was given.
type witness struct {
	transport *http.Transport
	mu        sync.Mutex
	orders    map[string]map[string]bool
}

func newWitness(t *testing.T) *witness {
	transport := &http.Transport{MaxConnsPerHost: maxConnections, MaxIdleConnsPerHost: maxConnections, ResponseHeaderTimeout: Patience, IdleConnTimeout: 3 * time.Second}
	t.Cleanup(transport.CloseIdleConnections)
	return &witness{transport: transport, orders: map[string]map[string]bool{}}
}

func (w *witness) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := w.transport.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	if escaped, isPurchase := strings.CutPrefix(request.URL.EscapedPath(), "/v1/items/"); isPurchase && response.StatusCode == http.StatusCreated {
		item, _ := url.PathUnescape(strings.TrimSuffix(escaped, "/orders"))
		w.note(item, path.Base(response.Header.Get("Location")))
	}
	return response, nil
}

func (w *witness) note(item, orderID string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.orders[item] == nil {
		w.orders[item] = map[string]bool{}
	}
	w.orders[item][orderID] = true
}

func (w *witness) seen(item string) []string {
	w.mu.Lock()
	defer w.mu.Unlock()
	return slices.Sorted(maps.Keys(w.orders[item]))
}

// Expect tells Check of an order that was not made over HTTP.
func (s *Shop) Expect(item, orderID string) { s.witness.note(item, orderID) }

// Record is all that the books have of an item.
type Record struct {
	wire.Counts
	Orders  []wire.Order
	Events  []wire.Event
	Refunds []wire.Refund
}

// Count says how many events have a type.
func (r *Record) Count(eventType string) (n int) {
	for i := range r.Events {
		if r.Events[i].Type == eventType {
			n++
		}
	}
	return n
}

// Drain waits until the books have all that was answered so far. It needs a consumer.
func (c *Counter) Drain(t *testing.T, item string) {
	t.Helper()
	Await(t, "the books have caught up with "+item, func() bool { return Must(c.Admin.AuditItem(t.Context(), item))(t).Pending == 0 })
}

// Check waits for the books, and asserts what must hold after any scenario: the item has these
// counters in Redis, in its row, by its orders and by its ledger, and its orders are exactly those
// that clients were given. Nothing may be changing the item meanwhile.
func (c *Counter) Check(t *testing.T, item string, want wire.Counts) Record {
	t.Helper()
	require.Equal(t, want, c.Counts(t, item), "the live counters")
	require.Equal(t, want.Total, want.Available+want.Held+want.Sold)
	require.GreaterOrEqual(t, min(want.Available, want.Held, want.Sold), int64(0))

	c.Drain(t, item)
	record := Record{
		Counts:  want,
		Orders:  All(t, c.Admin.Orders(t.Context(), client.OrderFilter{ItemID: item})),
		Events:  All(t, c.Admin.Events(t.Context(), client.EventFilter{ItemID: item})),
		Refunds: All(t, c.Admin.Refunds(t.Context(), item)),
	}
	assert.Equal(t, want, Ledger(record.Events), "the sum of the ledger")

	recount := wire.Counts{Total: want.Total}
	var ids []string
	for _, order := range record.Orders {
		ids = append(ids, order.ID)
		switch {
		case order.Status == "held":
			recount.Held += order.Quantity
		case order.Status == "confirmed", order.Status == "refunded" && !order.Restocked:
			recount.Sold += order.Quantity
		}
	}
	recount.Available = recount.Total - recount.Held - recount.Sold
	assert.Equal(t, want, recount, "the sum of the orders")
	slices.Sort(ids)
	assert.Equal(t, c.witness.seen(item), ids, "the orders that clients were given, and those in the books")

	if c.MySQL != nil {
		var row wire.Counts
		require.NoError(t, c.MySQL.QueryRowContext(t.Context(), "SELECT total, stock, held, sold FROM items WHERE id = ?", item).
			Scan(&row.Total, &row.Available, &row.Held, &row.Sold))
		assert.Equal(t, want, row, "the item's row in MySQL")
	}
	return record
}

// Ledger adds up the changes of events.
func Ledger(events []wire.Event) (sum wire.Counts) {
	for i := range events {
		change := &events[i].Change
		sum = wire.Counts{Total: sum.Total + change.Total, Available: sum.Available + change.Available, Held: sum.Held + change.Held, Sold: sum.Sold + change.Sold}
	}
	return sum
}
