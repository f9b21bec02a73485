package api

import (
	"strconv"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"flashsale/internal/wire"
)

// appendOrder writes what the JSON library would, at a fifth of the cost: every win is answered with one.
func appendOrder(out []byte, o *wire.Order) []byte {
	out = appendText(append(out, `{"id":`...), o.ID)
	out = appendText(append(out, `,"item_id":`...), o.ItemID)
	out = appendText(append(out, `,"user_id":`...), o.UserID)
	out = strconv.AppendInt(append(out, `,"quantity":`...), o.Quantity, 10)
	out = appendText(append(out, `,"status":`...), o.Status)
	out = strconv.AppendBool(append(out, `,"durable":`...), o.Durable)
	out = appendTime(append(out, `,"created_at":`...), &o.CreatedAt)
	out = appendTime(append(out, `,"expires_at":`...), o.ExpiresAt)
	if out = append(out, `,"payment_ref":`...); o.PaymentRef == nil {
		out = append(out, "null"...)
	} else {
		out = appendText(out, *o.PaymentRef)
	}
	if o.Restocked {
		out = append(out, `,"restocked":true`...)
	}
	return append(out, '}')
}

func appendText(out []byte, text string) []byte {
	out, _ = jsontext.AppendQuote(out, text) // Invalid UTF-8 is replaced, as in every reply.
	return out
}

func appendTime(out []byte, t *time.Time) []byte {
	if t == nil {
		return append(out, "null"...)
	}
	return append(t.AppendFormat(append(out, '"'), time.RFC3339Nano), '"')
}
