package repo

import (
	"context"
	"slices"

	"gorm.io/gorm"

	"flashsale/internal/sale"
)

// Snapshot is one lane's books at one moment.
type Snapshot struct {
	Cursor
	tx   *gorm.DB
	lane int
}

// Sink takes what Redis keeps beside the items.
type Sink interface {
	Order(order sale.Order, key string)
	Adjustment(itemID, key, request string)
	Refund(refund sale.Refund)
}

// ReadLane calls read with a snapshot that lasts until it returns. On SQLite, read must not use the database otherwise.
func (b *Books) ReadLane(ctx context.Context, lane int, read func(*Snapshot) error) error {
	return b.snapshot(b.db.WithContext(b.detach(ctx)), func(tx *gorm.DB) error {
		cursor, err := readCursor(tx, lane)
		if err != nil {
			return err
		}
		return read(&Snapshot{cursor, tx, lane})
	})
}

// KeepAlive stops MySQL from dropping a snapshot whose reader is busy elsewhere.
func (s *Snapshot) KeepAlive() error { return s.tx.Exec("SELECT 1").Error }

// Items reads the lane's items, or only the one named.
func (s *Snapshot) Items(only string) ([]Item, error) {
	query := s.tx.Where("lane = ?", s.lane)
	if only != "" {
		query = query.Where("id = ?", only)
	}
	var rows []itemRow
	err := query.Find(&rows).Error
	items := make([]Item, len(rows))
	for i := 0; i < len(rows) && err == nil; i++ {
		items[i], err = rows[i].item()
	}
	return items, err
}

// Stream hands over the rows of some items without holding them. Each buyer's orders of an item come together, oldest first.
func (s *Snapshot) Stream(itemIDs []string, sink Sink) error {
	for ids := range slices.Chunk(itemIDs, chunkRows) {
		ofItems := func() *gorm.DB { return s.tx.Where("lane = ? AND item_id IN ?", s.lane, ids) }
		var order orderRow
		targets := order.targets()
		err := scan(ofItems().Model(&order).Select(orderColumns).Order("item_id, user_id, created_at, id"), targets, func() {
			sink.Order(order.order(), order.KeyDigest)
		})
		if err != nil {
			return err
		}

		var a adjustmentRow
		err = scan(ofItems().Model(&a).Select("item_id, key_digest, request_digest"), []any{&a.ItemID, &a.KeyDigest, &a.RequestDigest}, func() {
			sink.Adjustment(a.ItemID, a.KeyDigest, a.RequestDigest)
		})
		if err != nil {
			return err
		}

		var r refundRow
		err = scan(ofItems().Model(&r).Select("item_id, order_id, payment_ref, reason"), []any{&r.ItemID, &r.OrderID, &r.PaymentRef, &r.Reason}, func() {
			sink.Refund(r.refund())
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// Recount adds up what the orders of some open items hold and have bought.
func (s *Snapshot) Recount(itemIDs []string) (map[string]sale.Counts, error) {
	counts := map[string]sale.Counts{}
	for ids := range slices.Chunk(itemIDs, chunkRows) {
		var sum orderRow
		query := s.tx.Model(&sum).Select("item_id, status, restocked, SUM(quantity)").
			Where("lane = ? AND item_id IN ?", s.lane, ids).Group("item_id, status, restocked")
		err := scan(query, []any{&sum.ItemID, &sum.Status, &sum.Restocked, &sum.Quantity}, func() {
			order := sum.order()
			counts[sum.ItemID] = counts[sum.ItemID].Plus(order.Takes())
		})
		if err != nil {
			return nil, err
		}
	}
	return counts, nil
}

func scan(query *gorm.DB, targets []any, each func()) error {
	rows, err := query.Rows()
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		if err := rows.Scan(targets...); err != nil {
			return err
		}
		each()
	}
	return rows.Err()
}

// RepairCounters sets an item's held, sold and stock from its total and its orders. Stock never
// goes below zero: where the orders exceed the total, the total rises to meet them.
func (b *Books) RepairCounters(ctx context.Context, lane int, itemID string) error {
	return b.db.WithContext(b.detach(ctx)).Transaction(func(tx *gorm.DB) error {
		if err := holdLane(tx, lane); err != nil {
			return err
		}
		s := Snapshot{tx: tx, lane: lane}
		items, err := s.Items(itemID)
		if err != nil || len(items) == 0 {
			return err
		}
		counts, err := s.Recount([]string{itemID})
		if err != nil {
			return err
		}
		held, sold := counts[itemID].Held, counts[itemID].Sold
		if items[0].Phase == sale.Closed {
			held, sold = items[0].Held, items[0].Sold // Its orders may have been archived.
		}
		total := max(items[0].Total, held+sold)
		return tx.Model(&itemRow{}).Where("lane = ? AND id = ?", lane, itemID).
			Updates(map[string]any{"total": total, "held": held, "sold": sold, "stock": total - held - sold}).Error
	})
}
