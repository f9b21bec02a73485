package main

import (
	"context"
	"strconv"
	"time"

	"flashsale/internal/wire"
)

type shop interface {
	buy(ctx context.Context, p purchase) (verdict, error)
	// books returns the units taken from the item, and the number of stored orders.
	books(ctx context.Context, itemID string) (units, orders int64, err error)
}

// item has its times in milliseconds, and its hold in seconds.
type item struct {
	ID     string `redis:"-"`
	Total  int64  `redis:"total"`
	Held   int64  `redis:"held"`
	Limit  int64  `redis:"limit"`
	Hold   int64  `redis:"hold"`
	Starts int64  `redis:"starts"`
	Ends   int64  `redis:"ends"`
	Paused bool   `redis:"paused"`
}

type purchase struct {
	User     string `json:"user_id"`
	Quantity int64  `json:"quantity"`

	item, key string
	id        int64
}

// verdict is a refusal or an order.
type verdict struct {
	refusal              string
	id, created, expires int64
}

// decide checks a new purchase by a buyer who has so many units. purchase.lua is the same in Lua.
func (i *item) decide(p purchase, units int64) verdict {
	now := time.Now().UnixMilli()
	switch {
	case i.Ends != 0 && now >= i.Ends:
		return verdict{refusal: "sale_ended"}
	case i.Paused:
		return verdict{refusal: "sale_paused"}
	case now < i.Starts:
		return verdict{refusal: "sale_not_started"}
	case i.Limit != 0 && units+p.Quantity > i.Limit:
		return verdict{refusal: "limit_exceeded"}
	case i.Total-i.Held < p.Quantity:
		return verdict{refusal: "sold_out"}
	}
	return verdict{id: p.id, created: now, expires: now + i.Hold*1000}
}

func (p purchase) order(v verdict) *wire.Order {
	return &wire.Order{
		ID: strconv.FormatInt(v.id, 10), ItemID: p.item, UserID: p.User, Quantity: p.Quantity, Status: "held",
		CreatedAt: time.UnixMilli(v.created).UTC(), ExpiresAt: new(time.UnixMilli(v.expires).UTC()),
	}
}

// ceiling keeps nothing, and so shows what HTTP and JSON alone cost.
type ceiling struct{}

func (ceiling) buy(_ context.Context, p purchase) (verdict, error) {
	now := time.Now()
	return verdict{id: p.id, created: now.UnixMilli(), expires: now.Add(time.Hour).UnixMilli()}, nil
}

func (ceiling) books(context.Context, string) (units, orders int64, err error) { return 0, 0, nil }
