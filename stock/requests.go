package stock

import (
	"strconv"

	"flashsale/internal/sale"
)

// The methods here join a lane's next batch, and return once the log has what their verdict rests
// on, or after the AckTimeout. They take no context: the wait is bounded, and a change cannot be
// called back. After an error the outcome is unknown. Ids must have passed sale.CheckID.

// MaxList bounds one List, beside a row to spare, and MaxExpire one Expire.
const (
	MaxList   = 100
	MaxExpire = 500
)

// Purchase asks for units of an item.
type Purchase struct {
	Actor          sale.Actor
	ItemID, UserID string
	Quantity       int64
	Key            string
	// ReplayOnly lets the request find its earlier order, but not make one.
	ReplayOnly bool
}

// Buy's verdict carries the order.
func (s *Store) Buy(p Purchase) (Verdict, error) {
	o := op{rule: ruleBuy, actor: p.Actor, subject: p.ItemID, user: p.UserID, number: p.Quantity, key: sale.Digest(p.Key)}
	if p.ReplayOnly {
		o.rest = replayOnly
	}
	return s.laneOf(p.ItemID).ask(o)
}

// Put creates an item or replaces its settings. Its verdict carries the item, as those of the next four do.
func (s *Store) Put(id string, stock int64, settings sale.Settings) (Verdict, error) {
	return s.laneOf(id).ask(op{rule: rulePut, actor: sale.ByAdmin, subject: id, number: stock, rest: settings.Record()})
}

// Adjustment adds to an item's total, or takes from it.
type Adjustment struct {
	ItemID        string
	Delta         int64
	Reason, Key   string
	ExpectedTotal *int64
}

// Adjust changes an item's total, once for each key.
func (s *Store) Adjust(a Adjustment) (Verdict, error) {
	var expected string
	if a.ExpectedTotal != nil {
		expected = strconv.FormatInt(*a.ExpectedTotal, 10)
	}
	request := sale.Digest(strconv.FormatInt(a.Delta, 10) + "," + expected + "," + a.Reason)
	return s.laneOf(a.ItemID).ask(op{
		rule: ruleAdjust, actor: sale.ByAdmin, subject: a.ItemID, user: expected, number: a.Delta,
		key: sale.Digest(a.Key), rest: request + "," + sale.Escape(a.Reason),
	})
}

// SetPhase pauses, resumes or closes an item.
func (s *Store) SetPhase(id string, phase sale.Phase) (Verdict, error) {
	return s.laneOf(id).ask(op{rule: rulePhase, actor: sale.ByAdmin, subject: id, key: string(phase)})
}

// Item reads an item.
func (s *Store) Item(id string) (Verdict, error) { return s.laneOf(id).ask(itemOp(id)) }

// PeekItem is Item, but returns an item that it finds without waiting for the log.
func (s *Store) PeekItem(id string) (Verdict, error) {
	b, index, err := s.laneOf(id).enqueue(itemOp(id))
	if err != nil {
		return Verdict{}, err
	}
	<-b.decided
	if verdict, err := b.verdict(index); err != nil || verdict.Outcome == Done {
		return verdict, err
	}
	return b.await(index)
}

func itemOp(id string) op { return op{rule: ruleItem, actor: sale.BySystem, subject: id} }

// List reads a buyer's orders, newest first, from the one before after.
func (s *Store) List(itemID, userID string, after sale.OrderID, limit int) (Verdict, error) {
	return s.laneOf(itemID).ask(op{
		rule: ruleList, actor: sale.BySystem, subject: itemID, user: userID, number: int64(min(limit, MaxList+1)), key: after.String(),
	})
}

// OrderRequest is something to do with one order. Make it with ReadOrder, Confirm, Cancel or Refund.
type OrderRequest struct{ rule, argument, paymentRef string }

// Payment returns the reference that a Confirm brings.
func (r OrderRequest) Payment() (ref string, isConfirm bool) {
	return r.paymentRef, r.rule == ruleConfirm
}

// ReadOrder changes nothing.
func ReadOrder() OrderRequest { return OrderRequest{rule: ruleOrder} }

// Confirm records a payment.
func Confirm(paymentRef string) OrderRequest {
	return OrderRequest{ruleConfirm, sale.Escape(paymentRef), paymentRef}
}

// Cancel ends a hold.
func Cancel() OrderRequest { return OrderRequest{rule: ruleCancel} }

// Refund undoes a confirmed order.
func Refund(restock bool) OrderRequest {
	if restock {
		return OrderRequest{rule: ruleRefund, argument: string(sale.Restocked)}
	}
	return OrderRequest{rule: ruleRefund, argument: string(sale.Refunded)}
}

// Target names an order, and who asks.
type Target struct {
	ID    sale.OrderID
	Actor sale.Actor
	// Owner, if set, hides the orders of everyone else.
	Owner string
	// Copy is the order as the books had it at the entry CopySeq, for a second try after InBooks.
	Copy    *sale.Order
	CopySeq int64
}

// OnOrder's verdict carries the order, whose lane must exist.
func (s *Store) OnOrder(t Target, request OrderRequest) (Verdict, error) {
	o := op{rule: request.rule, actor: t.Actor, subject: t.ID.String(), user: t.Owner, number: t.CopySeq, key: request.argument}
	if t.Copy != nil {
		o.rest = t.Copy.Record()
	}
	return s.lanes[t.ID.Lane()].ask(o)
}

// Expire releases up to MaxExpire overdue holds, and returns how many were due. It does not wait for the log.
func (s *Store) Expire(lane int) (int, error) {
	b, index, err := s.lanes[lane].enqueue(op{rule: ruleExpire, actor: sale.BySystem, number: MaxExpire})
	if err != nil {
		return 0, err
	}
	<-b.decided
	verdict, err := b.verdict(index)
	return int(verdict.Number), err
}
