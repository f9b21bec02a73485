package stock

import (
	"net/url"
	"strings"

	"github.com/redis/go-redis/v9"

	"flashsale/internal/sale"
)

// The rules for items, as in lua/items.lua.

func itemVerdict[T ~string](outcome T, item *draftItem) string {
	return verdictLine(outcome, 0, item.Record())
}

func (d *draft) changeItem(item *draftItem, event sale.Event) string {
	event.Item = &item.Item
	d.emit(item, event)
	return itemVerdict(Done, item)
}

func (d *draft) unescape(escaped string) string {
	text, err := url.QueryUnescape(escaped)
	d.fail(err)
	return text
}

func (d *draft) readItem(o *op) string {
	if item := d.item(o.subject); item != nil {
		return itemVerdict(Done, item)
	}
	return bare(sale.ItemNotFound)
}

func (d *draft) put(o *op) string {
	item := d.item(o.subject)
	settings, err := sale.ParseSettings(o.rest)
	d.fail(err)
	switch {
	case item != nil && item.Phase == sale.Closed:
		return itemVerdict(sale.InvalidState, item)
	case item != nil && item.Initial != o.number:
		return itemVerdict(sale.StockConflict, item)
	case item != nil && item.Settings.Record() == o.rest:
		return itemVerdict(Done, item)
	case d.outboxFull:
		return bare(OutboxFull)
	case item != nil:
		item.Settings = settings
		return d.changeItem(item, sale.Event{Kind: sale.ItemUpdated, Actor: o.actor})
	}
	item = &draftItem{Item: sale.Item{ID: o.subject, Initial: o.number, Total: o.number, Phase: sale.Running, Settings: settings}}
	d.items[item.ID] = item
	d.newNames = append(d.newNames, redis.Z{Member: item.ID})
	d.changeItem(item, sale.Event{Kind: sale.ItemCreated, Actor: o.actor})
	return itemVerdict(Created, item)
}

func (d *draft) adjust(o *op) string {
	item := d.item(o.subject)
	if item == nil {
		return bare(sale.ItemNotFound)
	}
	field, expected, delta := adjustmentField(item.ID, o.key), o.user, o.number
	request, reason, _ := strings.Cut(o.rest, ",")
	switch first := d.get(d.requests, field); {
	case item.Phase == sale.Closed:
		return itemVerdict(sale.InvalidState, item)
	case first == request:
		return itemVerdict(Replayed, item)
	case first != "":
		return itemVerdict(sale.IdempotencyKeyReused, item)
	case expected != "" && integer(expected) != item.Total:
		return itemVerdict(sale.StockConflict, item)
	case item.Available()+delta < 0:
		return itemVerdict(sale.InsufficientStock, item)
	case item.Total+delta > sale.MaxTotal:
		return itemVerdict(sale.InvalidField, item)
	case d.outboxFull:
		return bare(OutboxFull)
	}
	item.Total += delta
	d.requests.set(field, request)
	return d.changeItem(item, sale.Event{Kind: sale.ItemAdjusted, Actor: o.actor, Delta: delta, Key: o.key, Request: request, Reason: d.unescape(reason)})
}

var phaseEvents = map[sale.Phase]sale.Kind{sale.Running: sale.ItemResumed, sale.Paused: sale.ItemPaused, sale.Closed: sale.ItemClosed}

func (d *draft) setPhase(o *op) string {
	item, phase := d.item(o.subject), sale.Phase(o.key[0])
	switch {
	case item == nil:
		return bare(sale.ItemNotFound)
	case item.Phase == phase:
		return itemVerdict(Done, item)
	case item.Phase == sale.Closed, phase == sale.Closed && item.Held > 0:
		return itemVerdict(sale.InvalidState, item)
	case d.outboxFull:
		return bare(OutboxFull)
	}
	item.Phase, item.justClosed = phase, phase == sale.Closed
	return d.changeItem(item, sale.Event{Kind: phaseEvents[phase], Actor: o.actor})
}
