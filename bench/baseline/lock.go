package main

import (
	"context"
	"errors"
	"fmt"
	"strconv"

	"github.com/go-redsync/redsync/v4"
	"github.com/go-redsync/redsync/v4/redis/goredis/v9"
	"github.com/redis/go-redis/v9"
)

// lockShop takes the item's lock for each request, and makes two round trips under it.
type lockShop struct {
	redisShop
	locks *redsync.Redsync
}

func newLockShop(r redisShop) lockShop { return lockShop{r, redsync.New(goredis.NewPool(r.client))} }

func (s lockShop) buy(ctx context.Context, p purchase) (verdict, error) {
	mutex := s.locks.NewMutex(s.items+p.item+":lock", redsync.WithTries(200))
	// A client that leaves in the middle of an attempt must not leave the lock taken.
	steady := context.WithoutCancel(ctx)
	if err := mutex.LockContext(steady); err != nil {
		return verdict{}, err
	}
	defer func() { _, _ = mutex.UnlockContext(steady) }()
	if err := ctx.Err(); err != nil {
		return verdict{}, err
	}
	return s.buyLocked(steady, p)
}

func (s lockShop) buyLocked(ctx context.Context, p purchase) (verdict, error) {
	buyer := p.item + "\t" + p.User
	request := buyer + "\t" + p.key
	reads := s.client.Pipeline()
	fields, first, bought := reads.HGetAll(ctx, s.items+p.item), reads.HGet(ctx, s.requests, request), reads.HGet(ctx, s.buyers, buyer)
	if _, err := reads.Exec(ctx); err != nil && !errors.Is(err, redis.Nil) {
		return verdict{}, err
	}
	if len(fields.Val()) == 0 {
		return verdict{refusal: "item_not_found"}, nil
	}
	if id := first.Val(); id != "" {
		record, err := s.client.HGet(ctx, s.orders, id).Result()
		if err != nil {
			return verdict{}, err
		}
		return parseOrder(id, record)
	}
	var onSale item
	if err := fields.Scan(&onSale); err != nil {
		return verdict{}, err
	}
	units, _ := strconv.ParseInt(bought.Val(), 10, 64) // A new buyer has none.
	v := onSale.decide(p, units)
	if v.refusal != "" {
		return v, nil
	}
	writes := s.client.TxPipeline()
	writes.HIncrBy(ctx, s.items+p.item, "held", p.Quantity)
	writes.HSet(ctx, s.buyers, buyer, units+p.Quantity)
	writes.HSet(ctx, s.requests, request, v.id)
	writes.HSet(ctx, s.orders, v.id, fmt.Sprintf("%s\t%d\t%d\t%d", buyer, p.Quantity, v.created, v.expires))
	writes.ZAdd(ctx, s.holds, redis.Z{Score: float64(v.expires), Member: v.id})
	_, err := writes.Exec(ctx)
	return v, err
}
