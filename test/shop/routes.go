package shop

import (
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/gin-gonic/gin"
	"github.com/golang-jwt/jwt/v5"
	"github.com/stretchr/testify/require"
)

// JWTSecret signs the tokens of BuyerToken.
const JWTSecret = "test-jwt-secret-0123456789abcdef"

// Handler is the way past the network.
func (i *Instance) Handler() http.Handler { return i.running.Load().Handler }

// Routes lists the router's own table, as in "GET /v1/items/:item".
func (i *Instance) Routes() (routes []string) {
	router, ok := i.Handler().(*gin.Engine)
	require.True(i.t, ok, "the handler is not the router itself")
	for _, route := range router.Routes() {
		routes = append(routes, route.Method+" "+route.Path)
	}
	slices.Sort(routes)
	return routes
}

// BuyerToken is a JWT that lasts an hour.
func BuyerToken(t *testing.T, user string) string {
	t.Helper()
	claims := jwt.MapClaims{"sub": user, "exp": time.Now().Add(time.Hour).Unix()}
	return Must(jwt.NewWithClaims(jwt.SigningMethodHS256, claims).SignedString([]byte(JWTSecret)))(t)
}

// As is the header of a caller with a token, or with none if it is empty. More names and values may follow.
func As(token string, more ...string) http.Header {
	header := http.Header{}
	if token != "" {
		header.Set("Authorization", "Bearer "+token)
	}
	for pair := range slices.Chunk(more, 2) {
		header.Add(pair[0], pair[1])
	}
	return header
}
