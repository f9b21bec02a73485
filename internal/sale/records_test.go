package sale

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// eventsWith makes one event of each shape, with the text wherever users can put one.
func eventsWith(text string, number int64) []Event {
	item := &Item{ID: "hat, red", Initial: number, Total: MaxTotal, Held: 1, Sold: 2, Phase: Paused, Settings: Settings{
		Name: text, PerUserLimit: 2, HoldSeconds: 60, StartsAt: number, EndsAt: 9, Waves: []Wave{{3, number}, {4, 1}}, Challenge: 16, Rehearsal: true,
	}}
	order := Order{ID: NewOrderID(1<<52, 1023), ItemID: item.ID, UserID: "买家", Quantity: 2, Status: Restocked, CreatedAt: number, Previous: 1024, PaymentRef: text}
	return []Event{
		{Kind: NoOp, Actor: BySystem, Key: "nonce"},
		{Kind: ItemUpdated, Actor: ByAdmin, Item: item},
		{Kind: ItemAdjusted, Actor: ByAdmin, Item: item, Delta: number, Key: Digest(text), Request: Digest(""), Reason: text},
		{Kind: OrderPlaced, Actor: ByBuyer, Order: order, Key: Digest(text)},
		{Kind: RefundDue, Actor: ByBackend, Order: order, Reason: string(HoldExpired), PaymentRef: text},
	}
}

func bodyOf(at int64, events []Event) string {
	var lines []string
	for _, event := range events {
		lines = append(lines, event.Line())
	}
	return JoinEvents(at, lines)
}

func requireRoundTrip(t *testing.T, at int64, events []Event) {
	t.Helper()
	body := bodyOf(at, events)
	require.NotContains(t, body+"\n", "\n\n", "an empty line would end the entry")
	readAt, read, err := ParseEvents(body)
	require.NoError(t, err)
	require.Equal(t, at, readAt)
	require.Equal(t, events, read)
}

func FuzzTextStaysText(f *testing.F) {
	f.Add("", int64(0))
	f.Add("a\tb\n\nc\r,:%2+ \xff", int64(-1))
	f.Fuzz(func(t *testing.T, text string, number int64) { requireRoundTrip(t, number, eventsWith(text, number)) })
}

func FuzzEvents(f *testing.F) {
	for _, event := range eventsWith("a, b", 7) {
		f.Add(bodyOf(1, []Event{event, event}))
	}
	f.Fuzz(func(t *testing.T, body string) {
		if at, events, err := ParseEvents(body); err == nil {
			requireRoundTrip(t, at, events)
		}
	})
}

func FuzzRecords(f *testing.F) {
	events := eventsWith("a, b", 7)
	f.Add(events[1].Item.Record())
	f.Add(events[3].Order.Record())
	f.Fuzz(func(t *testing.T, record string) {
		if item, err := ParseItem("hat", record); err == nil {
			again, err := ParseItem("hat", item.Record())
			require.NoError(t, err)
			require.Equal(t, item, again)
		}
		if order, err := ParseOrder("1024", record); err == nil {
			again, err := ParseOrder("1024", order.Record())
			require.NoError(t, err)
			require.Equal(t, order, again)
		}
	})
}

func FuzzOrderID(f *testing.F) {
	for _, seed := range []string{"", "0", "1024", "01024", "+1024", "-1", "1_024", "1e3", "9223372036854775807", "9223372036854775808"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if id, ok := ParseOrderID(text); ok {
			require.Equal(t, text, id.String(), "an order has one name")
			require.Equal(t, id, NewOrderID(int64(id)>>laneBits, id.Lane()))
			require.Positive(t, id)
		}
	})
}

func TestEventWithAFieldTooFewOrTooManyIsRefused(t *testing.T) {
	for _, event := range eventsWith("text", 7)[1:] {
		line := event.Line()
		for _, damaged := range []string{line + "\t", line[:strings.LastIndex(line, "\t")], "?" + line[1:], ""} {
			_, _, err := ParseEvents(JoinEvents(1, []string{damaged}))
			assert.ErrorContains(t, err, "unreadable", "%q", damaged)
		}
	}
}

// Stored data depends on both. The values are the published check values of CRC-32 and SHA-256.
func TestLanesAndDigestsNeverChange(t *testing.T) {
	assert.Equal(t, 0xCBF43926%MaxLanes, LaneOf("123456789", MaxLanes))
	assert.Equal(t, "ungWv48Bz-pBQUDe", Digest("abc"))
}
