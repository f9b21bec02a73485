package main

import (
	"context"
	_ "embed"
	"errors"
	"strconv"
	"strings"

	"github.com/redis/go-redis/v9"
)

// redisShop is the keys that the script and the lock share.
type redisShop struct {
	client                                 *redis.Client
	items, buyers, orders, requests, holds string
}

func openRedis(ctx context.Context, c config) (redisShop, error) {
	options, err := redis.ParseURL(c.redis)
	if err != nil {
		return redisShop{}, err
	}
	options.PoolSize = 256 // No request of the benchmark waits for a connection.
	p := c.namespace + ":"
	r := redisShop{redis.NewClient(options), p + "item:", p + "buyers", p + "orders", p + "requests", p + "holds"}
	return r, r.client.HSet(ctx, r.items+c.item.ID, c.item).Err()
}

func (r redisShop) books(ctx context.Context, itemID string) (units, orders int64, err error) {
	both := r.client.TxPipeline()
	held, stored := both.HGet(ctx, r.items+itemID, "held"), both.HLen(ctx, r.orders)
	if _, err = both.Exec(ctx); err == nil {
		units, err = held.Int64()
	}
	return units, stored.Val(), err
}

// parseOrder reads a record of "item user quantity created expires".
func parseOrder(id, record string) (v verdict, err error) {
	fields := strings.Split(record, "\t")
	var idErr, createdErr error
	v.id, idErr = strconv.ParseInt(id, 10, 64)
	v.created, createdErr = strconv.ParseInt(fields[len(fields)-2], 10, 64)
	v.expires, err = strconv.ParseInt(fields[len(fields)-1], 10, 64)
	return v, errors.Join(idErr, createdErr, err)
}

//go:embed purchase.lua
var purchaseLua string

var purchaseScript = redis.NewScript(purchaseLua)

// scriptShop makes one Lua call for each request.
type scriptShop struct{ redisShop }

func (s scriptShop) buy(ctx context.Context, p purchase) (verdict, error) {
	keys := []string{s.items + p.item, s.buyers, s.orders, s.requests, s.holds}
	reply, err := purchaseScript.Run(ctx, s.client, keys, p.item+"\t"+p.User, p.Quantity, p.key, p.id).StringSlice()
	switch {
	case err != nil:
		return verdict{}, err
	case len(reply) == 1:
		return verdict{refusal: reply[0]}, nil
	}
	return parseOrder(reply[0], reply[1])
}
