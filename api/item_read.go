package api

import (
	"net/http"
	"time"

	"github.com/gin-gonic/gin"

	"flashsale/internal/auth"
)

func (s *server) readItem(c *gin.Context, _ auth.Caller) error {
	id, err := itemID(c)
	if err != nil {
		return err
	}
	item, err := s.Service.PeekItem(id)
	if err != nil {
		return err
	}
	view := item.View()
	view.ServerTime = new(time.UnixMilli(item.Now).UTC())
	reply(c, http.StatusOK, &view)
	return nil
}
