package service

import (
	"context"
	"errors"

	"flashsale/internal/sale"
	"flashsale/stock"
)

// What is here keeps made-up ids away from the books. When in doubt, the books are asked.

var errItemNotFound = plainRefusals[stock.Outcome(sale.ItemNotFound)]

// neverLoaded reports whether Redis is sure that there is no such item. It is false for no id at all.
// An item whose record was deleted by hand is still in the index, so that the audit can name it.
func (s *Service) neverLoaded(ctx context.Context, itemID string) bool {
	if itemID == "" {
		return false
	}
	if _, err := s.PeekItem(itemID); !errors.Is(err, errItemNotFound) {
		return false
	}
	indexed, err := s.stock.Indexed(ctx, itemID)
	return err == nil && !indexed
}

// mayBePurged reports whether an order could be among those that left Redis up to the entry
// purged. It asks the books once for each purge of the lane.
func (s *Service) mayBePurged(ctx context.Context, id sale.OrderID, purged int64) (bool, error) {
	if purged == 0 {
		return false, nil
	}
	span := s.books.LastOrderSpan(id.Lane())
	if span == nil || span.Seq < purged {
		if err := s.askLevelBooks(ctx, purged, func() (_ int64, err error) {
			span, err = s.books.ReadOrderSpan(ctx, id.Lane())
			return span.Seq, err
		}); err != nil {
			return false, err
		}
	}
	return span.Covers(id), nil
}
