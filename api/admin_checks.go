package api

import (
	"net/http"
	"strconv"

	"github.com/gin-gonic/gin"

	"flashsale/internal/auth"
	"flashsale/internal/sale"
)

func (s *server) skipLog(c *gin.Context, _ auth.Caller) error {
	lane, err := strconv.Atoi(c.Param("lane"))
	if err != nil {
		return sale.Invalid("lane", "must be a lane's number")
	}
	skipped, err := s.Service.SkipLog(c.Request.Context(), lane)
	if err == nil {
		reply(c, http.StatusOK, struct {
			Lane    int    `json:"lane"`
			Skipped string `json:"skipped"`
		}{lane, skipped})
	}
	return err
}
