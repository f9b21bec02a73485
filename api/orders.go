package api

import (
	"bytes"
	"cmp"
	"net/http"

	"github.com/gin-gonic/gin"
	"github.com/go-json-experiment/json/jsontext"

	"flashsale/internal/auth"
	"flashsale/internal/sale"
	"flashsale/service"
	"flashsale/stock"
)

var actors = [...]sale.Actor{auth.Buyer: sale.ByBuyer, auth.Backend: sale.ByBackend, auth.Admin: sale.ByAdmin}

// actingFor says whose orders a request is about. A buyer can name only themself.
func actingFor(caller auth.Caller, named string) (string, error) {
	switch {
	case caller.Role == auth.Buyer && named != "" && named != caller.UserID:
		return "", sale.Refuse(sale.Forbidden, "user_id is not the token's subject")
	case caller.Role != auth.Buyer && named == "":
		return "", sale.Invalid("user_id", "is required")
	}
	return cmp.Or(named, caller.UserID), nil
}

func readPurchase(c *gin.Context, caller auth.Caller) (p stock.Purchase, err error) {
	if p.ItemID, err = itemID(c); err != nil {
		return p, err
	}
	if p.Key, err = idempotencyKey(c); err != nil {
		return p, err
	}
	var body struct {
		UserID   jsontext.Value `json:"user_id"`
		Quantity jsontext.Value `json:"quantity"`
	}
	r := fieldReader{readBody(c, &body)}
	p.Actor, p.Quantity = actors[caller.Role], cmp.Or(r.integer("quantity", body.Quantity, 1, sale.MaxQuantity), 1)
	p.UserID, err = actingFor(caller, r.userID(body.UserID))
	return p, cmp.Or(r.err, err)
}

func (s *server) buy(c *gin.Context, caller auth.Caller) error {
	purchase, err := readPurchase(c, caller)
	if err != nil {
		return err
	}
	order, err := s.buyIfAdmitted(c, purchase)
	if err != nil {
		return err
	}
	view := order.View()
	c.Writer.Header()["Location"] = []string{"/v1/orders/" + view.ID}
	buffer, _ := bodyBuffers.Get().(*bytes.Buffer)
	defer bodyBuffers.Put(buffer)
	buffer.Reset()
	buffer.Write(appendOrder(buffer.AvailableBuffer(), &view))
	send(c, changeStatus(c, http.StatusCreated, order.Receipt), jsonType, buffer.Bytes())
	return nil
}

func (s *server) buyerOrders(c *gin.Context, caller auth.Caller) error {
	item, itemErr := itemID(c)
	q := readFilters(c, "user_id")
	user, userErr := actingFor(caller, q.id("user_id"))
	request := q.page()
	if err := cmp.Or(itemErr, q.err, userErr); err != nil {
		return err
	}
	page, err := s.Service.BuyerOrders(c.Request.Context(), item, user, request)
	if err == nil {
		replyPage(c, page, (*service.Order).View)
	}
	return err
}

func (s *server) onOrder(c *gin.Context, caller auth.Caller, request stock.OrderRequest) (service.Order, error) {
	id, ok := sale.ParseOrderID(c.Param("order"))
	if !ok {
		return service.Order{}, sale.Refuse(sale.OrderNotFound, "there is no such order")
	}
	return s.Service.OnOrder(c.Request.Context(), stock.Target{ID: id, Actor: actors[caller.Role], Owner: caller.UserID}, request)
}

func (s *server) readOrder(c *gin.Context, caller auth.Caller) error {
	order, err := s.onOrder(c, caller, stock.ReadOrder())
	if err == nil {
		reply(c, http.StatusOK, new(order.View()))
	}
	return err
}

// changeOrder does nothing if reading the request's body failed.
func (s *server) changeOrder(c *gin.Context, caller auth.Caller, request stock.OrderRequest, bodyErr error) error {
	if bodyErr != nil {
		return bodyErr
	}
	order, err := s.onOrder(c, caller, request)
	if err == nil {
		replyChange(c, http.StatusOK, order.Receipt, new(order.View()))
	}
	return err
}

func (s *server) confirm(c *gin.Context, caller auth.Caller) error {
	var body struct {
		PaymentRef jsontext.Value `json:"payment_ref"`
	}
	r := fieldReader{readBody(c, &body)}
	request := stock.Confirm(r.text("payment_ref", body.PaymentRef))
	return s.changeOrder(c, caller, request, r.err)
}

func (s *server) cancel(c *gin.Context, caller auth.Caller) error {
	return s.changeOrder(c, caller, stock.Cancel(), readBody(c, &struct{}{}))
}

func (s *server) refund(c *gin.Context, caller auth.Caller) error {
	var body struct {
		Restock jsontext.Value `json:"restock"`
	}
	r := fieldReader{readBody(c, &body)}
	request := stock.Refund(r.boolean("restock", r.require("restock", body.Restock)))
	return s.changeOrder(c, caller, request, r.err)
}
