package api

import (
	_ "embed"
	"net/http"

	"github.com/gin-gonic/gin"

	"flashsale/internal/auth"
)

//go:embed openapi.yaml
var openAPI []byte

func serveOpenAPI(c *gin.Context, _ auth.Caller) error {
	c.Data(http.StatusOK, "application/yaml", openAPI)
	return nil
}
