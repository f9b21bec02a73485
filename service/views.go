package service

import (
	"time"

	"flashsale/internal/sale"
	"flashsale/internal/wire"
	"flashsale/repo"
)

// The domain as users see it, in answers and in webhooks.

func moment(millis int64) time.Time { return time.UnixMilli(millis).UTC() }

func optionalMoment(millis int64) *time.Time {
	if millis == 0 {
		return nil
	}
	return new(moment(millis))
}

// View is the item's JSON form.
func (i *Item) View() wire.Item {
	state, opensAt := i.State(i.Now)
	view := wire.Item{
		ID: i.ID, State: state, Total: i.Total, Available: i.Available(), Held: i.Held, Sold: i.Sold, InitialStock: i.Initial,
		OpensAt: optionalMoment(opensAt), Durable: i.Durable,
		Settings: wire.Settings{
			Name: i.Name, PerUserLimit: i.PerUserLimit, HoldSeconds: i.HoldSeconds, Challenge: i.Challenge, Rehearsal: i.Rehearsal,
			StartsAt: optionalMoment(i.StartsAt), EndsAt: optionalMoment(i.EndsAt),
		},
	}
	for _, wave := range i.Waves {
		view.Waves = append(view.Waves, wire.Wave{At: moment(wave.At), Stock: wave.Stock})
	}
	return view
}

// View is the order's JSON form.
func (o *Order) View() wire.Order {
	view := wire.Order{
		ID: o.ID.String(), ItemID: o.ItemID, UserID: o.UserID, Quantity: o.Quantity, Status: o.Status.String(), Durable: o.Durable,
		CreatedAt: moment(o.CreatedAt), ExpiresAt: optionalMoment(o.ExpiresAt), Restocked: o.Status == sale.Restocked,
	}
	if o.PaymentRef != "" {
		view.PaymentRef = new(o.PaymentRef)
	}
	return view
}

// RefundView is the JSON form of a payment on the refund list.
func RefundView(r *sale.Refund) wire.Refund {
	return wire.Refund{
		OrderID: r.OrderID.String(), ItemID: r.ItemID, UserID: r.UserID, Quantity: r.Quantity,
		PaymentRef: r.PaymentRef, Reason: string(r.Reason), CreatedAt: moment(r.CreatedAt),
	}
}

// EventView is an event's JSON form.
func EventView(e *repo.FeedEvent) wire.Event {
	view := wire.Event{
		ID: e.ID(), Type: e.Kind.String(), At: moment(e.At), Actor: e.Actor.String(), ItemID: e.ItemID(),
		Change: wire.Counts(e.Change()), Reason: e.Reason, PaymentRef: e.PaymentRef,
	}
	if e.Item != nil {
		item := Item{*e.Item, e.At, Receipt{Durable: true}}
		view.Item = new(item.View())
	} else {
		order := Order{e.Order, Receipt{Durable: true}}
		view.Order = new(order.View())
	}
	return view
}
