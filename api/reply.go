package api

import (
	"errors"
	"net/http"
	"strconv"
	"time"

	"github.com/gin-gonic/gin"
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	jsonv1 "github.com/go-json-experiment/json/v1"

	"flashsale/internal/sale"
	"flashsale/internal/wire"
	"flashsale/service"
)

// Shared header values, which net/http only reads.
var (
	jsonType    = []string{"application/json"}
	problemType = []string{"application/problem+json"}
	oneSecond   = []string{"1"}
)

// encoding reads the wire package's tags as the standard library does.
var encoding = json.JoinOptions(jsonv1.OmitEmptyWithLegacySemantics(true), jsontext.AllowInvalidUTF8(true), jsontext.EscapeForHTML(true))

func reply(c *gin.Context, status int, body any) { send(c, status, jsonType, body) }

func send(c *gin.Context, status int, contentType []string, body any) {
	c.Writer.Header()["Content-Type"] = contentType
	c.Writer.WriteHeader(status)
	_ = json.MarshalWrite(c.Writer, body, encoding) // It fails only when the client has gone.
}

// replyChange answers 202 in place of status while the change is not in the log.
func replyChange(c *gin.Context, status int, receipt service.Receipt, body any) {
	if receipt.Replayed {
		c.Header("Idempotent-Replayed", "true")
	}
	if !receipt.Durable {
		status = http.StatusAccepted
		c.Writer.Header()["Retry-After"] = oneSecond
	}
	reply(c, status, body)
}

func replyPage[T, V any](c *gin.Context, page service.Page[T], view func(*T) V) {
	body := wire.Page[V]{Data: make([]V, len(page.Rows)), NextCursor: page.Next}
	for i := range page.Rows {
		body.Data[i] = view(&page.Rows[i])
	}
	reply(c, http.StatusOK, &body)
}

// statuses leaves out the many codes that are 409.
var statuses = map[sale.Code]int{
	sale.MalformedRequest: http.StatusBadRequest, sale.IdempotencyKeyRequired: http.StatusBadRequest,
	sale.Unauthorized: http.StatusUnauthorized, sale.Forbidden: http.StatusForbidden, sale.ChallengeRequired: http.StatusForbidden,
	sale.ItemNotFound: http.StatusNotFound, sale.OrderNotFound: http.StatusNotFound, sale.RouteNotFound: http.StatusNotFound,
	sale.MethodNotAllowed: http.StatusMethodNotAllowed, sale.BodyTooLarge: http.StatusRequestEntityTooLarge,
	sale.InvalidField: http.StatusUnprocessableEntity, sale.IdempotencyKeyReused: http.StatusUnprocessableEntity,
	sale.RateLimited: http.StatusTooManyRequests, sale.Overloaded: http.StatusServiceUnavailable, sale.Unavailable: http.StatusServiceUnavailable,
}

var errOutage = sale.Refuse(sale.Unavailable, "a server behind the service did not answer; the outcome may be unknown, so repeat the request")

// fail is the one place where errors become answers. Callers never see the cause of an outage.
func (s *server) fail(c *gin.Context, err error) {
	refusal, ok := errors.AsType[*sale.Refusal](err)
	if !ok {
		s.logOutage(c, err)
		refusal = errOutage
	}
	status, ok := statuses[refusal.Code]
	if !ok {
		status = http.StatusConflict
	}
	problem := wire.Problem{Status: status, Title: http.StatusText(status), Detail: refusal.Detail, Code: string(refusal.Code), Field: refusal.Field}
	header := c.Writer.Header()
	switch {
	case refusal.OpensAt != 0:
		problem.Retryable, problem.OpensAt = true, new(time.UnixMilli(refusal.OpensAt).UTC())
		header.Set("Retry-After", strconv.FormatInt(max(0, refusal.OpensAt-time.Now().UnixMilli())/1000+1, 10))
	case refusal.Code == sale.SalePaused:
		problem.Retryable = true
	case status == http.StatusTooManyRequests, status == http.StatusServiceUnavailable:
		if problem.Retryable = true; header["Retry-After"] == nil {
			header["Retry-After"] = oneSecond
		}
	case status == http.StatusUnauthorized:
		header.Set("WWW-Authenticate", "Bearer")
	}
	s.noteRefusal(c, status, refusal.Code)
	send(c, status, problemType, &problem)
}

func (s *server) logOutage(c *gin.Context, err error) {
	if c.Request.Context().Err() == nil {
		s.outageLog.Do(func() { s.Logger.WarnContext(carryRequestID(c), "answering 503", "route", c.FullPath(), "error", err) })
	}
}
