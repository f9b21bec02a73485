package stock

import (
	"flashsale/internal/sale"
)

// Image turns rows of the books into a lane's records, for a rebuild to write or an audit to compare.
type Image struct {
	keys *keys
	put  func(key, field, value string)
	// schedule adds a member to a sorted set.
	schedule func(key, member string, score float64)

	buyerField string
	buyer      buyer
}

// Item adds an item.
func (im *Image) Item(item sale.Item) {
	im.put(im.keys.items, item.ID, item.Record())
	im.schedule(im.keys.names, item.ID, 0)
}

// Order adds an order with the digest of its key. Each buyer's orders of an item must come together, oldest first.
func (im *Image) Order(order sale.Order, key string) {
	if field := buyerField(order.ItemID, order.UserID); field != im.buyerField {
		im.endBuyer()
		im.buyerField = field
	} else {
		im.put(im.keys.requests, purchaseField(order.ItemID, order.UserID, im.buyer.latestKey), im.buyer.latest)
	}
	id := order.ID.String()
	order.Previous = sale.OrderID(integer(im.buyer.latest))
	im.buyer = buyer{im.buyer.units - order.Takes().Available, id, key}
	im.put(im.keys.orders, id, order.Record())
	if order.Status == sale.Held {
		im.schedule(im.keys.holds, id, float64(order.ExpiresAt))
	}
}

func (im *Image) endBuyer() {
	if im.buyerField != "" {
		im.put(im.keys.buyers, im.buyerField, im.buyer.record())
	}
	im.buyerField, im.buyer = "", buyer{}
}

// Adjustment adds the digests of an adjustment's key and request.
func (im *Image) Adjustment(itemID, key, request string) {
	im.put(im.keys.requests, adjustmentField(itemID, key), request)
}

// Refund adds a payment on the refund list, with the answer that it gets when it is sent again.
func (im *Image) Refund(r sale.Refund) {
	refusal := r.Reason
	if refusal != sale.HoldExpired && refusal != sale.PaymentConflict {
		refusal = sale.InvalidState // The books' own reason for a rejected order is no code of the contract.
	}
	im.put(im.keys.requests, paymentField(r.ItemID, r.OrderID.String(), sale.Escape(r.PaymentRef)), string(refusal))
}
