package stock

import (
	"context"
	"errors"
	"strconv"
	"strings"

	"github.com/redis/go-redis/v9"

	"flashsale/internal/sale"
)

// draft is lua/draft.lua in Go: the lane as a batch has read and changed it so far.
type draft struct {
	ctx  context.Context // A draft lives for one call.
	tx   *redis.Tx
	keys *keys
	// err is the first failed read. The rules go on with empty values, and nothing is written.
	err error

	now, purged int64
	outboxFull  bool

	itemRecords, orders, buyers, requests, closing *draftHash

	items              map[string]*draftItem
	changedItems       []*draftItem
	newNames, newHolds []redis.Z
	endedHolds         []any
	events             []string
}

// draftHash caches a Redis hash. No record is empty, so "" is a missing field.
type draftHash struct {
	key    string
	values map[string]string
	writes []string
}

type draftItem struct {
	sale.Item
	changed, justClosed bool
}

func newDraft(ctx context.Context, tx *redis.Tx, k *keys) *draft {
	hash := func(key string) *draftHash { return &draftHash{key: key, values: map[string]string{}} }
	return &draft{
		ctx: ctx, tx: tx, keys: k, items: map[string]*draftItem{},
		itemRecords: hash(k.items), orders: hash(k.orders), buyers: hash(k.buyers), requests: hash(k.requests), closing: hash(k.closing),
	}
}

func (d *draft) fail(err error) {
	if d.err == nil {
		d.err = err
	}
}

// wanted is the fields to read ahead from each hash.
type wanted map[*draftHash][]string

func (w wanted) add(hash *draftHash, field string) {
	if _, known := hash.values[field]; !known {
		hash.values[field] = ""
		w[hash] = append(w[hash], field)
	}
}

// queue adds the reads to a pipeline. Call the result once that has run.
func (w wanted) queue(ctx context.Context, pipe redis.Pipeliner) func() {
	replies := map[*draftHash]*redis.SliceCmd{}
	for hash, fields := range w {
		replies[hash] = pipe.HMGet(ctx, hash.key, fields...)
	}
	return func() {
		for hash, reply := range replies {
			for i, value := range reply.Val() {
				hash.values[w[hash][i]], _ = value.(string)
			}
		}
	}
}

func (d *draft) fetch(w wanted) {
	if len(w) == 0 || d.err != nil {
		return
	}
	pipe := d.tx.Pipeline()
	filled := w.queue(d.ctx, pipe)
	_, err := pipe.Exec(d.ctx)
	d.fail(err)
	filled()
}

func (d *draft) get(hash *draftHash, field string) string {
	if value, known := hash.values[field]; known {
		return value
	}
	w := wanted{}
	w.add(hash, field)
	d.fetch(w)
	return hash.values[field]
}

func (h *draftHash) set(field, value string) {
	h.values[field] = value
	h.writes = append(h.writes, field, value)
}

// queuePrefetch reads what the operations name. Each read that it and prefetchRelated miss costs a round trip.
func (d *draft) queuePrefetch(pipe redis.Pipeliner, ops []op) func() {
	w := wanted{}
	for i := range ops {
		switch o := &ops[i]; o.rule {
		case ruleOrder, ruleConfirm, ruleCancel, ruleRefund:
			w.add(d.orders, o.subject)
		case ruleBuy, ruleList:
			w.add(d.itemRecords, o.subject)
			w.add(d.buyers, buyerField(o.subject, o.user))
		default:
			w.add(d.itemRecords, o.subject)
		}
	}
	return w.queue(d.ctx, pipe)
}

// prefetchRelated reads what the records from queuePrefetch lead to.
func (d *draft) prefetchRelated(ops []op) {
	w := wanted{}
	for i := range ops {
		switch o := &ops[i]; o.rule {
		case ruleOrder, ruleConfirm, ruleCancel, ruleRefund:
			if order, err := sale.ParseOrder(o.subject, d.orders.values[o.subject]); err == nil {
				w.add(d.itemRecords, order.ItemID)
				w.add(d.buyers, buyerField(order.ItemID, order.UserID))
				if o.rule == ruleConfirm {
					w.add(d.requests, paymentField(order.ItemID, o.subject, o.key))
				}
			}
		case ruleBuy, ruleList:
			if b := d.buyer(o.subject, o.user); b.latest != "" {
				w.add(d.orders, b.latest)
				w.add(d.requests, purchaseField(o.subject, o.user, o.key))
			}
		}
	}
	d.fetch(w)
}

func (d *draft) item(id string) *draftItem {
	item, known := d.items[id]
	if !known {
		if record := d.get(d.itemRecords, id); record != "" {
			parsed, err := sale.ParseItem(id, record)
			d.fail(err)
			item = &draftItem{Item: parsed}
		}
		d.items[id] = item
	}
	return item
}

func (d *draft) emit(item *draftItem, event sale.Event) {
	d.events = append(d.events, event.Line())
	if !item.changed {
		item.changed = true
		d.changedItems = append(d.changedItems, item)
	}
}

// decide returns a verdict for each operation, and leaves the changes ready for queueWrites.
func (d *draft) decide(ops []op) []string {
	d.prefetchRelated(ops)
	verdicts := make([]string, len(ops))
	for i := range ops {
		verdicts[i] = rules[ops[i].rule](d, &ops[i])
	}
	for _, item := range d.changedItems {
		if item.Phase == sale.Closed {
			item.justClosed = d.isWhole(item)
		}
	}
	return verdicts
}

// isWhole reports that the purge has removed nothing of a closed item yet.
func (d *draft) isWhole(item *draftItem) bool {
	return item.justClosed || strings.HasSuffix(d.get(d.closing, item.ID), wholeSuffix)
}

func (d *draft) queueWrites(pipe redis.Pipeliner, seq int64) {
	for _, item := range d.changedItems {
		d.itemRecords.set(item.ID, item.Record())
		if item.Phase == sale.Closed {
			waitFor := strconv.FormatInt(seq, 10)
			if item.justClosed {
				waitFor += wholeSuffix
			}
			d.closing.set(item.ID, waitFor)
		}
	}
	for _, hash := range []*draftHash{d.itemRecords, d.orders, d.buyers, d.requests, d.closing} {
		if len(hash.writes) > 0 {
			pipe.HSet(d.ctx, hash.key, hash.writes)
		}
	}
	if len(d.newNames) > 0 {
		pipe.ZAdd(d.ctx, d.keys.names, d.newNames...)
	}
	if len(d.newHolds) > 0 {
		pipe.ZAdd(d.ctx, d.keys.holds, d.newHolds...)
	}
	if len(d.endedHolds) > 0 {
		pipe.ZRem(d.ctx, d.keys.holds, d.endedHolds...)
	}
}

var rules = map[string]func(*draft, *op) string{
	ruleItem: (*draft).readItem, rulePut: (*draft).put, ruleAdjust: (*draft).adjust, rulePhase: (*draft).setPhase,
	ruleBuy: (*draft).buy, ruleList: (*draft).list, ruleExpire: (*draft).expire,
	ruleOrder:   orderRule(func(*draft, *draftOrder, *op) Outcome { return Done }),
	ruleConfirm: orderRule((*draft).confirm), ruleCancel: orderRule((*draft).cancel), ruleRefund: orderRule((*draft).refund),
}

var errMissingOrder = errors.New("an order that a buyer's record names is missing from Redis")

func verdictLine[T ~string](outcome T, number int64, body string) string {
	return string(outcome) + "\t" + strconv.FormatInt(number, 10) + "\t" + body
}

func bare[T ~string](outcome T) string { return verdictLine(outcome, 0, "") }
