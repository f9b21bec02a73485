package stock

import (
	"strconv"
	"strings"

	"github.com/redis/go-redis/v9"

	"flashsale/internal/sale"
)

// The rules for buying, and for listing what a buyer bought, as in lua/purchase.lua.

// buyer is one buyer of one item. Most buy once, so the latest order's key is kept here, and only
// earlier ones in a hash of their own.
type buyer struct {
	units             int64
	latest, latestKey string
}

func (b buyer) record() string {
	return strconv.FormatInt(b.units, 10) + "\t" + b.latest + "\t" + b.latestKey
}

func parseBuyer(record string) (b buyer) {
	if units, rest, found := strings.Cut(record, "\t"); found {
		b.units = integer(units)
		b.latest, b.latestKey, _ = strings.Cut(rest, "\t")
	}
	return b
}

func (d *draft) buyer(itemID, userID string) buyer {
	return parseBuyer(d.get(d.buyers, buyerField(itemID, userID)))
}

// namedOrder reads an order that must exist.
func (d *draft) namedOrder(id string) sale.Order {
	record := d.get(d.orders, id)
	if record == "" {
		d.fail(errMissingOrder)
	}
	order, err := sale.ParseOrder(id, record)
	d.fail(err)
	return order
}

func orderVerdict[T ~string](outcome T, order *sale.Order) string {
	return verdictLine(outcome, 0, order.ID.String()+"\t"+order.Record())
}

func (d *draft) buy(o *op) string {
	item := d.item(o.subject)
	if item == nil {
		return bare(sale.ItemNotFound)
	}
	if item.Phase == sale.Closed {
		return bare(sale.SaleEnded)
	}
	b := d.buyer(item.ID, o.user)
	if first := d.earlierOrder(b, o); first != "" {
		order := d.namedOrder(first)
		if order.Quantity != o.number {
			return orderVerdict(sale.IdempotencyKeyReused, &order)
		}
		return orderVerdict(Replayed, &order)
	}
	if refusal := d.refusePurchase(item, b, o); refusal != "" {
		return refusal
	}

	order := sale.Order{
		ID: sale.OrderID(integer(o.rest)), ItemID: item.ID, UserID: o.user, Quantity: o.number, Status: sale.Confirmed,
		CreatedAt: d.now, Previous: sale.OrderID(integer(b.latest)),
	}
	if item.HoldSeconds == 0 {
		item.Sold += order.Quantity
	} else {
		order.Status, order.ExpiresAt = sale.Held, d.now+item.HoldSeconds*1000
		item.Held += order.Quantity
		d.newHolds = append(d.newHolds, redis.Z{Score: float64(order.ExpiresAt), Member: o.rest})
	}
	if b.latest != "" {
		d.requests.set(purchaseField(item.ID, o.user, b.latestKey), b.latest)
	}
	d.buyers.set(buyerField(item.ID, o.user), buyer{b.units + order.Quantity, o.rest, o.key}.record())
	d.orders.set(o.rest, order.Record())
	d.emit(item, sale.Event{Kind: sale.OrderPlaced, Actor: o.actor, Order: order, Key: o.key})
	return orderVerdict(Created, &order)
}

func (d *draft) earlierOrder(b buyer, o *op) string {
	if b.latest == "" || b.latestKey == o.key {
		return b.latest
	}
	return d.get(d.requests, purchaseField(o.subject, o.user, o.key))
}

func (d *draft) refusePurchase(item *draftItem, b buyer, o *op) string {
	released, nextWave := item.Released(d.now)
	switch {
	case item.EndsAt != 0 && d.now >= item.EndsAt:
		return bare(sale.SaleEnded)
	case item.Phase == sale.Paused:
		return bare(sale.SalePaused)
	case d.now < item.StartsAt:
		return verdictLine(sale.SaleNotStarted, item.StartsAt, "")
	case o.rest == replayOnly:
		return bare(sale.ChallengeRequired)
	case item.overLimit(b, o.number):
		return bare(sale.LimitExceeded)
	case item.Available() <= 0:
		return bare(sale.SoldOut)
	case released <= 0:
		return verdictLine(sale.SaleNotStarted, nextWave, "")
	case released < o.number:
		return verdictLine(sale.InsufficientStock, nextWave, "")
	case d.outboxFull:
		return bare(OutboxFull)
	case o.rest == "":
		return bare(NoOrderID)
	}
	return ""
}

func (i *draftItem) overLimit(b buyer, more int64) bool {
	return i.PerUserLimit != 0 && b.units+more > i.PerUserLimit
}

func (d *draft) list(o *op) string {
	item := d.item(o.subject)
	if item == nil {
		return bare(sale.ItemNotFound)
	}
	if item.Phase == sale.Closed && !d.isWhole(item) {
		return verdictLine(InBooks, max(integer(d.get(d.closing, item.ID)), d.purged), "")
	}
	id := d.buyer(item.ID, o.user).latest
	if after := o.key; after != "" {
		if !strings.HasPrefix(d.get(d.orders, after), buyerField(item.ID, o.user)+"\t") {
			return bare(sale.InvalidField)
		}
		id = d.namedOrder(after).Previous.String()
	}
	var found []string
	for id != "" && len(found) < int(o.number) {
		order := d.namedOrder(id)
		found, id = append(found, id+"\t"+order.Record()), order.Previous.String()
	}
	return verdictLine(Done, 0, strings.Join(found, "\r"))
}
