package sale_test

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"flashsale/internal/client"
	"flashsale/internal/wire"
	"flashsale/test/shop"
)

// lookalikes are all different ids, though some collation, decoder or parser takes them for the same or for syntax.
var lookalikes = []string{
	"a/b", "a%2Fb", "a+b", "a b", "cap", "CAP", "cap ", " cap", "caf\u00e9", "cafe\u0301", "保温杯-红", "👟", "👞", "17", "0017", "1e3",
	"..", "{tag}", `'";--\`, "a?b#c&d=%", "<b>", strings.Repeat("é", 64),
}

func TestIDsAreComparedByteForByte(t *testing.T) {
	t.Parallel()
	c, ctx, n := shop.Open(t).Counter, t.Context(), len(lookalikes)
	const freeText = "tab\t, line\n, nul\x00, 100% '👟'"
	c.Put(t, "shared", 100, wire.Settings{PerUserLimit: 1})
	orders := make([]wire.Order, n)
	require.Equal(t, verdicts{shop.OK: n}, shop.Tally(n, n, func(i int) string {
		id := lookalikes[i]
		_, err := c.Admin.PutItem(ctx, id, wire.PutItem{Stock: int64(i + 1), Settings: wire.Settings{Name: id + freeText, HoldSeconds: longHold}})
		if err == nil {
			_, err = c.Try("shared", id, "k", 1)
		}
		if err == nil {
			orders[i], err = c.Try(id, id, "k", 1)
		}
		if err == nil {
			orders[i], err = c.Backend.Confirm(ctx, orders[i].ID, id+freeText)
		}
		return shop.Verdict(0, err)
	}))

	c.EmptyRedis() // From here on, everything has been through the books.
	for i, id := range lookalikes {
		assert.Equal(t, []string{id, id, id + freeText}, []string{orders[i].ItemID, orders[i].UserID, *orders[i].PaymentRef})
		assert.Equal(t, orders[i], shop.Must(c.Try(id, id, "k", 1))(t))
		assert.Equal(t, orders[i:i+1], shop.All(t, c.Backend.BuyerOrders(ctx, id, id)))
		assert.Equal(t, id+freeText, shop.Must(c.Backend.PublicItem(ctx, id))(t).Name)
		assert.Equal(t, orders[i:i+1], c.Check(t, id, wire.Counts{Total: int64(i + 1), Available: int64(i), Sold: 1}).Orders)
		assert.Equal(t, orders[i:i+1], shop.All(t, c.Admin.Orders(ctx, client.OrderFilter{PaymentRef: id + freeText})))
	}
	c.Check(t, "shared", wire.Counts{Total: 100, Available: int64(100 - n), Sold: int64(n)})
	for _, id := range lookalikes {
		assert.Len(t, shop.All(t, c.Admin.Orders(ctx, client.OrderFilter{UserID: id})), 2, id)
	}

	var listed []string
	for _, item := range walkPages[wire.Item](t, c, "/v1/admin/items?", 5) {
		listed = append(listed, item.ID)
	}
	assert.Equal(t, slices.Sorted(slices.Values(append([]string{"shared"}, lookalikes...))), listed)
	assert.Equal(t, "a+b", shop.Decode[wire.Item](t, c.Send(t, shop.Request{Route: "GET /v1/items/a+b"}), http.StatusOK).ID)
}

func TestSpellingsOfOneRequest(t *testing.T) {
	t.Parallel()
	c := shop.Open(t)
	c.Put(t, "cap", 100, wire.Settings{})
	c.Put(t, "hat", 100, wire.Settings{})
	type spelling struct{ item, key, body string }
	const ann, bigNumber = `{"user_id": "ann"}`, "123456789012345678901234567890"

	// Each group is one request, and no two groups are.
	for _, group := range [][]spelling{
		{{"cap", "k", ann}, {"cap", `"k"`, ann}, {"%63ap", "k", ann}, {"cap", "k", ` {"quantity": 1, "user_id": "\u0061nn"} `}, {"cap", "k", `{"user_id": "ann", "quantity": null}`}},
		{{"cap", "K", ann}},
		{{"hat", "k", ann}},
		{{"cap", `a"b\c`, ann}, {"cap", `"a\"b\\c"`, ann}},
		{{"cap", strings.Repeat("k", 255), ann}, {"cap", `"` + strings.Repeat("k", 255) + `"`, ann}},
		{{"cap", "k", `{"user_id": ` + bigNumber + `}`}, {"cap", "k", `{"user_id": "` + bigNumber + `"}`}},
		{{"cap", "padded", ann + strings.Repeat(" ", 16<<10-len(ann))}, {"cap", "padded", ann}},
	} {
		var first wire.Order
		for i, s := range group {
			answer := c.Send(t, shop.Request{Route: "POST /v1/items/" + s.item + "/orders", Keys: []string{s.key}, Body: s.body})
			order := shop.Decode[wire.Order](t, answer, http.StatusCreated)
			if i == 0 {
				first = order
			} else {
				assert.Equal(t, "true", answer.Header.Get("Idempotent-Replayed"), "%.80v", s)
			}
			assert.Equal(t, first, order)
			assert.Equal(t, first, shop.Decode[wire.Order](t, c.Send(t, shop.Request{Route: "GET " + answer.Header.Get("Location")}), http.StatusOK))
		}
	}
	c.Check(t, "cap", wire.Counts{Total: 100, Available: 94, Sold: 6})
}
