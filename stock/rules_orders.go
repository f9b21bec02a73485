package stock

import (
	"cmp"
	"context"
	"strconv"

	"github.com/redis/go-redis/v9"

	"flashsale/internal/sale"
)

// The rules for an order after its purchase, as in lua/orders.lua.

type draftOrder struct {
	sale.Order
	item *draftItem
}

func (d *draft) parseOrder(id, record string) *draftOrder {
	order, err := sale.ParseOrder(id, record)
	d.fail(err)
	return &draftOrder{order, d.item(order.ItemID)}
}

func (d *draft) changeOrder(order *draftOrder, kind sale.Kind, actor sale.Actor, status sale.Status) {
	order.Status = status
	event := sale.Event{Kind: kind, Actor: actor, Order: order.Order}
	change, item := event.Change(), order.item
	item.Held, item.Sold = item.Held+change.Held, item.Sold+change.Sold
	if change.Available != 0 && item.Phase != sale.Closed {
		b := d.buyer(item.ID, order.UserID)
		b.units -= change.Available
		d.buyers.set(buyerField(item.ID, order.UserID), b.record())
	}
	if change.Held < 0 {
		d.endedHolds = append(d.endedHolds, order.ID.String())
	}
	d.orders.set(order.ID.String(), order.Record())
	d.emit(item, event)
}

func orderRule(rule func(*draft, *draftOrder, *op) Outcome) func(*draft, *op) string {
	return func(d *draft, o *op) string {
		record, copySeq, copied := d.get(d.orders, o.subject), o.number, o.rest
		needsBooks := copied == "" || copySeq < d.purged
		if record == "" && needsBooks {
			return verdictLine(InBooks, d.purged, "")
		}
		order := d.parseOrder(o.subject, cmp.Or(record, copied))
		if order.item == nil || (record == "" && order.item.Phase != sale.Closed) {
			return bare(Unsure)
		}
		if needsBooks && order.item.Phase == sale.Closed && !d.isWhole(order.item) {
			return verdictLine(InBooks, d.purged, "")
		}
		if o.user != "" && o.user != order.UserID {
			return bare(sale.OrderNotFound)
		}
		if outcome := rule(d, order, o); outcome != OutboxFull {
			return orderVerdict(outcome, &order.Order)
		}
		return bare(OutboxFull)
	}
}

func (o *draftOrder) refunded() bool { return o.Status == sale.Refunded || o.Status == sale.Restocked }

func (d *draft) canRetake(order *draftOrder) bool {
	item := order.item
	return item.Phase != sale.Closed && item.Available() >= order.Quantity && !item.overLimit(d.buyer(item.ID, order.UserID), order.Quantity)
}

func (d *draft) confirm(order *draftOrder, o *op) Outcome {
	field, payment := paymentField(order.ItemID, o.subject, o.key), d.unescape(o.key)
	paid := order.Status == sale.Confirmed || order.refunded()
	switch refused := d.get(d.requests, field); {
	case refused != "":
		return Outcome(refused)
	case order.refunded() && payment == "":
		return Outcome(sale.InvalidState)
	case paid && (payment == "" || payment == order.PaymentRef):
		return Done
	case d.outboxFull:
		return OutboxFull
	}

	if order.Status == sale.Held && d.now >= order.ExpiresAt {
		d.changeOrder(order, sale.OrderExpired, sale.BySystem, sale.Expired)
	}
	accept := func(kind sale.Kind) Outcome {
		order.PaymentRef = payment
		d.changeOrder(order, kind, o.actor, sale.Confirmed)
		return Done
	}
	refusal := sale.InvalidState
	switch {
	case order.Status == sale.Held:
		return accept(sale.OrderConfirmed)
	case order.Status == sale.Expired && d.canRetake(order):
		return accept(sale.OrderRetaken)
	case order.Status == sale.Confirmed && order.PaymentRef == "":
		return accept(sale.OrderPaid)
	case order.Status == sale.Expired:
		refusal = sale.HoldExpired
	case paid:
		refusal = sale.PaymentConflict
	}
	d.requests.set(field, string(refusal))
	d.emit(order.item, sale.Event{Kind: sale.RefundDue, Actor: o.actor, Order: order.Order, Reason: string(refusal), PaymentRef: payment})
	return Outcome(refusal)
}

func (d *draft) cancel(order *draftOrder, o *op) Outcome {
	switch {
	case order.Status == sale.Cancelled, order.Status == sale.Expired:
		return Done
	case order.Status != sale.Held:
		return Outcome(sale.InvalidState)
	case d.outboxFull:
		return OutboxFull
	}
	d.changeOrder(order, sale.OrderCancelled, o.actor, sale.Cancelled)
	return Done
}

func (d *draft) refund(order *draftOrder, o *op) Outcome {
	switch {
	case order.refunded():
		return Done
	case order.Status != sale.Confirmed:
		return Outcome(sale.InvalidState)
	case d.outboxFull:
		return OutboxFull
	}
	d.changeOrder(order, sale.OrderRefunded, o.actor, sale.Status(o.key[0]))
	return Done
}

func (d *draft) expire(o *op) string {
	if d.outboxFull {
		return bare(OutboxFull)
	}
	due, err := dueHolds(d.ctx, d.tx, d.keys, d.now, o.number).Result()
	d.fail(err)
	w, reads := wanted{}, make([]op, len(due))
	for i, id := range due {
		w.add(d.orders, id)
		reads[i] = op{rule: ruleOrder, subject: id}
	}
	d.fetch(w)
	d.prefetchRelated(reads)

	for _, id := range due {
		if record := d.get(d.orders, id); record != "" {
			if order := d.parseOrder(id, record); order.item != nil && order.Status == sale.Held {
				d.changeOrder(order, sale.OrderExpired, o.actor, sale.Expired)
				continue
			}
		}
		d.endedHolds = append(d.endedHolds, id)
	}
	return verdictLine(Done, int64(len(due)), "")
}

func dueHolds(ctx context.Context, client redis.Cmdable, k *keys, now, limit int64) *redis.StringSliceCmd {
	return client.ZRangeArgs(ctx, redis.ZRangeArgs{Key: k.holds, ByScore: true, Start: "-inf", Stop: strconv.FormatInt(now, 10), Count: limit})
}
