package api

import (
	"math"
	"net/http"
	"strings"

	"github.com/gin-gonic/gin"

	"flashsale/internal/auth"
	"flashsale/internal/wire"
)

var (
	cacheASecond = []string{"public, max-age=1"}
	noStore      = []string{"no-store"}
)

// readItem is the busiest route of a sale. For a cached item it encodes and allocates nothing.
func (s *server) readItem(c *gin.Context, _ auth.Caller) error {
	header := c.Writer.Header()
	id, err := itemID(c)
	if err != nil {
		return err
	}
	page, err := s.Catalog.Page(id)
	if err != nil {
		header["Cache-Control"] = noStore // A CDN that kept a 404 would hide a new item.
		return err
	}
	header["Cache-Control"], header["Etag"] = cacheASecond, page.ETag
	if matchesTag(c.Request.Header["If-None-Match"], page.ETag[0]) {
		c.Writer.WriteHeader(http.StatusNotModified)
		return nil
	}
	header["Content-Type"] = jsonType
	_, _ = c.Writer.Write(page.Body) // It fails only when the client has gone.
	return nil
}

// matchesTag compares weakly, as If-None-Match does. The quotes keep one tag from matching part of another.
func matchesTag(conditions []string, tag string) bool {
	for _, condition := range conditions {
		if condition == "*" || strings.Contains(condition, strings.TrimPrefix(tag, "W/")) {
			return true
		}
	}
	return false
}

func (s *server) hotItems(c *gin.Context, _ auth.Caller) error {
	page := wire.Page[wire.HotItem]{Data: []wire.HotItem{}}
	for _, item := range s.Catalog.Hot() {
		page.Data = append(page.Data, wire.HotItem{ID: item.ID, RequestsPerSecond: int64(math.Round(item.Rate))})
	}
	reply(c, http.StatusOK, &page)
	return nil
}
