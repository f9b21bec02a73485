package api

import (
	"context"
	"crypto/rand"
	"log/slog"
	"regexp"
	"time"

	"github.com/gin-gonic/gin"
)

const requestIDHeader = "X-Request-Id"

// wellFormedID takes UUIDs and the ids of common proxies, and nothing that could disguise a log line.
var wellFormedID = regexp.MustCompile(`^[A-Za-z0-9._:=/+-]{1,128}$`)

type (
	requestIDKey struct{}
	refusalKey   struct{}
)

// requestID takes the caller's id or makes one, and puts it in the answer. Most requests never need it.
func requestID(c *gin.Context) string {
	header := c.Writer.Header()
	if known := header[requestIDHeader]; known != nil {
		return known[0]
	}
	id := requestHeader(c, requestIDHeader)
	if !wellFormedID.MatchString(id) {
		id = rand.Text()
	}
	header[requestIDHeader] = []string{id}
	return id
}

// carryRequestID makes the id appear in whatever is logged with the request's context from now on.
func carryRequestID(c *gin.Context) context.Context {
	c.Request = c.Request.WithContext(context.WithValue(c.Request.Context(), requestIDKey{}, requestID(c)))
	return c.Request.Context()
}

// WithRequestIDs returns a logger that adds request_id to the lines that a request causes.
func WithRequestIDs(logger *slog.Logger) *slog.Logger { return slog.New(idHandler{logger.Handler()}) }

type idHandler struct{ slog.Handler }

func (h idHandler) Handle(ctx context.Context, record slog.Record) error {
	if id, ok := ctx.Value(requestIDKey{}).(string); ok {
		record = record.Clone()
		record.AddAttrs(slog.String("request_id", id))
	}
	return h.Handler.Handle(ctx, record)
}

func (h idHandler) WithAttrs(attrs []slog.Attr) slog.Handler {
	return idHandler{h.Handler.WithAttrs(attrs)}
}

func (h idHandler) WithGroup(name string) slog.Handler { return idHandler{h.Handler.WithGroup(name)} }

// logAccess leaves out the query, which can name buyers and payments.
func (s *server) logAccess(c *gin.Context) {
	started, ctx := time.Now(), carryRequestID(c)
	c.Next()
	code, refused := c.Get(refusalKey{})
	if !refused {
		code = successCode(c)
	}
	s.Logger.InfoContext(ctx, "request", "method", c.Request.Method, "path", c.Request.URL.EscapedPath(), "status", c.Writer.Status(),
		"code", code, "seconds", time.Since(started).Round(time.Microsecond).Seconds(), "client", s.clientAddress(c))
}
