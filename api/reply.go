package api

import (
	"net/http"

	"github.com/gin-gonic/gin"
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	jsonv1 "github.com/go-json-experiment/json/v1"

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

func reply(c *gin.Context, status int, body any) { send(c, status, jsonType, encode(body)) }

func encode(body any) []byte {
	encoded, _ := json.Marshal(body, encoding) // The wire types hold nothing that can fail.
	return encoded
}

func send(c *gin.Context, status int, contentType []string, body []byte) {
	c.Writer.Header()["Content-Type"] = contentType
	c.Writer.WriteHeader(status)
	_, _ = c.Writer.Write(body) // It fails only when the client has gone.
}

func replyChange(c *gin.Context, status int, receipt service.Receipt, body any) {
	reply(c, changeStatus(c, status, receipt), body)
}

// changeStatus is 202 in place of status while the change is not in the log.
func changeStatus(c *gin.Context, status int, receipt service.Receipt) int {
	if receipt.Replayed {
		c.Header("Idempotent-Replayed", "true")
	}
	if !receipt.Durable {
		status = http.StatusAccepted
		c.Writer.Header()["Retry-After"] = oneSecond
	}
	return status
}

func replyPage[T, V any](c *gin.Context, page service.Page[T], view func(*T) V) {
	body := wire.Page[V]{Data: make([]V, len(page.Rows)), NextCursor: page.Next}
	for i := range page.Rows {
		body.Data[i] = view(&page.Rows[i])
	}
	reply(c, http.StatusOK, &body)
}
