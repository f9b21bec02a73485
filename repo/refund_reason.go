package repo

import (
	"context"

	"gorm.io/gorm"

	"flashsale/internal/sale"
)

// RefundReason says why a payment is on the refund list, and is empty if it is not.
func (b *Books) RefundReason(ctx context.Context, id sale.OrderID, paymentRef string) (sale.Code, error) {
	var row refundRow
	err := b.query(ctx, func(db *gorm.DB) error {
		return db.Where("lane = ? AND order_id = ? AND payment_ref = ?", id.Lane(), int64(id), paymentRef).Limit(1).Find(&row).Error
	})
	return sale.Code(row.Reason), err
}
