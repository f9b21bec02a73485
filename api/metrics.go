package api

import (
	"net/http"
	"strings"
	"time"

	"github.com/gin-gonic/gin"

	"flashsale/internal/auth"
	"flashsale/internal/metrics"
	"flashsale/internal/sale"
)

// epoch lets a request be timed by the monotonic clock alone, at half the cost of time.Now.
var epoch = time.Now()

// measure times every answer, and counts those that are no refusals. noteRefusal counts the others.
func (s *server) measure(c *gin.Context) {
	started, route := time.Since(epoch), routeOf(c)
	if route == metrics.Admin {
		carryRequestID(c)
	}
	c.Next()
	s.Metrics.TimeAnswer(route, time.Since(epoch)-started)
	if c.Writer.Status() < http.StatusBadRequest {
		s.Metrics.CountAnswer(route, successCode(c))
	}
}

func (s *server) noteRefusal(c *gin.Context, status int, code sale.Code) {
	s.Metrics.CountAnswer(routeOf(c), code)
	if status >= http.StatusInternalServerError {
		requestID(c)
	}
	if s.AccessLog {
		c.Set(refusalKey{}, code)
	}
}

func successCode(c *gin.Context) sale.Code {
	switch {
	case c.Request.Method != http.MethodGet && c.Writer.Header()["Idempotent-Replayed"] != nil:
		return metrics.Replayed
	case c.Writer.Status() == http.StatusAccepted:
		return metrics.Accepted
	}
	return metrics.OK
}

func routeOf(c *gin.Context) metrics.Route {
	switch path := c.FullPath(); path {
	case "/v1/items/:item/orders":
		if c.Request.Method == http.MethodPost {
			return metrics.Purchase
		}
		return metrics.OrderRead
	case "/v1/items/:item", "/v1/items/:item/challenge":
		return metrics.ItemRead
	case "/v1/orders/:order":
		return metrics.OrderRead
	case "/v1/orders/:order/confirm":
		return metrics.Confirm
	case "/v1/orders/:order/cancel":
		return metrics.Cancel
	case "/v1/orders/:order/refund":
		return metrics.Refund
	default:
		if strings.HasPrefix(path, "/v1/admin/") {
			return metrics.Admin
		}
		return metrics.Other
	}
}

func (s *server) serveMetrics(c *gin.Context, _ auth.Caller) error {
	s.Metrics.ServeHTTP(c.Writer, c.Request)
	return nil
}
