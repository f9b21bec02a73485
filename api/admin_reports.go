package api

import (
	"github.com/gin-gonic/gin"

	"flashsale/internal/auth"
	"flashsale/internal/sale"
	"flashsale/repo"
	"flashsale/service"
)

func (s *server) searchOrders(c *gin.Context, _ auth.Caller) error {
	q := readFilters(c, "item_id", "user_id", "status", "payment_ref", "from", "to")
	filter := repo.OrderFilter{
		ItemID: q.id("item_id"), UserID: q.id("user_id"), PaymentRef: q.freeText("payment_ref"), From: q.moment("from"), To: q.moment("to"),
	}
	if name := q.values.Get("status"); name != "" {
		var known bool
		if filter.Status, known = sale.ParseStatus(name); !known {
			q.fail(sale.Invalid("status", "must be one of %v", sale.Statuses()))
		}
	}
	request := q.page()
	if q.err != nil {
		return q.err
	}
	page, err := s.Service.SearchOrders(c.Request.Context(), filter, request)
	if err == nil {
		replyPage(c, page, (*service.Order).View)
	}
	return err
}

func (s *server) listRefunds(c *gin.Context, _ auth.Caller) error {
	q := readFilters(c, "item_id")
	item, request := q.id("item_id"), q.page()
	if q.err != nil {
		return q.err
	}
	page, err := s.Service.Refunds(c.Request.Context(), item, request)
	if err == nil {
		replyPage(c, page, service.RefundView)
	}
	return err
}

func (s *server) listEvents(c *gin.Context, _ auth.Caller) (err error) {
	q := readFilters(c, "item_id", "type", "order_id")
	filter, request := service.FeedFilter{ItemID: q.id("item_id"), Type: q.values.Get("type")}, q.page()
	order, isOrder := sale.ParseOrderID(q.values.Get("order_id"))

	var page service.Page[repo.FeedEvent]
	switch {
	case q.err != nil:
		err = q.err
	case filter.Type != "" && !sale.IsEventType(filter.Type):
		err = sale.Invalid("type", "must be an event type, such as order.placed")
	case q.values.Get("order_id") == "":
		page, err = s.Service.Events(c.Request.Context(), filter, request)
	case !isOrder || filter != (service.FeedFilter{}) || request.Cursor != "":
		err = sale.Invalid("order_id", "must be an order's id, and takes no other filter and no cursor")
	default:
		page.Rows, err = s.Service.OrderEvents(c.Request.Context(), order)
	}
	if err == nil {
		replyPage(c, page, service.EventView)
	}
	return err
}
