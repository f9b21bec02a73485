package api

import (
	"net/http"

	"github.com/gin-gonic/gin"

	"flashsale/internal/auth"
	"flashsale/internal/wire"
)

func (s *server) pipeline(c *gin.Context, _ auth.Caller) error {
	reply(c, http.StatusOK, new(s.Service.Overview(c.Request.Context())))
	return nil
}

func (s *server) answers(c *gin.Context, _ auth.Caller) error {
	seconds, err := s.Service.Answers(c.Request.Context())
	if err == nil {
		reply(c, http.StatusOK, &wire.Page[wire.Answers]{Data: seconds})
	}
	return err
}
