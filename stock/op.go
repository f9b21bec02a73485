package stock

import (
	"fmt"
	"strconv"
	"strings"

	"flashsale/internal/sale"
)

// op is one request in a batch. What its fields mean depends on the rule; see the methods in requests.go.
type op struct {
	rule          string
	actor         sale.Actor
	subject, user string
	number        int64
	key, rest     string
}

const (
	ruleItem    = "item"
	rulePut     = "put"
	ruleAdjust  = "adjust"
	rulePhase   = "phase"
	ruleBuy     = "buy"
	ruleList    = "list"
	ruleOrder   = "order"
	ruleConfirm = "confirm"
	ruleCancel  = "cancel"
	ruleRefund  = "refund"
	ruleExpire  = "expire"

	// replayOnly stands in a purchase's place for an order id.
	replayOnly = "!"
)

func (o *op) reads() bool { return o.rule == ruleItem || o.rule == ruleOrder || o.rule == ruleList }

func (o *op) needsOrderID() bool { return o.rule == ruleBuy && o.rest != replayOnly }

// weight bounds an op's share of a batch's time in Redis, and of its entry's size: whatever the
// ids, waves and texts, a unit makes at most 1,700 bytes of events.
func (o *op) weight() int {
	text := (len(o.key) + len(o.rest)) / 512
	switch o.rule {
	case ruleExpire, ruleList:
		return 1 + int(o.number)/2
	case ruleAdjust, rulePhase:
		return 3 + text
	}
	return 1 + text
}

func (o *op) appendLine(line []byte) []byte {
	line = append(append(line, o.rule...), '\t', byte(o.actor), '\t')
	line = append(append(line, o.subject...), '\t')
	line = append(append(line, o.user...), '\t')
	line = append(strconv.AppendInt(line, o.number, 10), '\t')
	line = append(append(line, o.key...), '\t')
	return append(append(line, o.rest...), '\n')
}

// Outcome is a rule's answer: one of those below, or the sale.Code of a refusal.
type Outcome string

// The outcomes that are not refusals of the public contract.
const (
	Done     Outcome = "done"
	Created  Outcome = "created"
	Replayed Outcome = "replayed"
	// InBooks says that Redis does not have it, and that the books do if anything does, once they
	// reach the entry in Verdict.Number. If that is 0, nothing has ever left Redis.
	InBooks    Outcome = "in_books"
	OutboxFull Outcome = "outbox_full"
	NoOrderID  Outcome = "no_order_id"
	// Unsure is an order that the books have and Redis should have.
	Unsure Outcome = "unsure"
)

// Verdict is the answer to one request.
type Verdict struct {
	Outcome Outcome
	// Number is when a sale or a wave opens, how many holds were due, or what InBooks says.
	Number int64
	// Now is Redis's clock.
	Now int64
	// Logged says that the log has all that the verdict rests on.
	Logged bool
	// Current says that the lane was checked against the log within the last second.
	Current bool
	body    string
}

func parseVerdict(line string) (Verdict, error) {
	outcome, rest, _ := strings.Cut(line, "\t")
	number, body, _ := strings.Cut(rest, "\t")
	n, err := strconv.ParseInt(number, 10, 64)
	if err != nil {
		return Verdict{}, fmt.Errorf("unexpected verdict from Redis: %.100q", line)
	}
	return Verdict{Outcome: Outcome(outcome), Number: n, body: body}, nil
}

// Item reads the item that the verdict carries.
func (v *Verdict) Item(id string) (sale.Item, error) { return sale.ParseItem(id, v.body) }

// Order reads the order that the verdict carries.
func (v *Verdict) Order() (sale.Order, error) { return parseOrderBody(v.body) }

// Orders reads the verdict of a List.
func (v *Verdict) Orders() ([]sale.Order, error) {
	var orders []sale.Order
	for body := range strings.FieldsFuncSeq(v.body, func(r rune) bool { return r == '\r' }) {
		order, err := parseOrderBody(body)
		if err != nil {
			return nil, err
		}
		orders = append(orders, order)
	}
	return orders, nil
}

func parseOrderBody(body string) (sale.Order, error) {
	id, record, _ := strings.Cut(body, "\t")
	return sale.ParseOrder(id, record)
}
