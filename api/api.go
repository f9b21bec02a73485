// Package api is the HTTP face of the service: routes, credentials, input checks and errors.
package api

import (
	"log/slog"
	"net/http"
	"sync"
	"time"

	"github.com/gin-gonic/gin"
	"golang.org/x/time/rate"

	"flashsale/internal/auth"
	"flashsale/internal/catalog"
	"flashsale/internal/metrics"
	"flashsale/internal/sale"
	"flashsale/service"
)

// Config is what the routes need.
type Config struct {
	Service *service.Service
	// Sells is false in a process without the api role, which answers only about its own health.
	Sells   bool
	Catalog *catalog.Catalog
	Logger  *slog.Logger
	Metrics *metrics.Metrics
	// AccessLog logs a line for each request.
	AccessLog bool
	Gate
}

type server struct {
	Config
	outageLog rate.Sometimes
	uploading sync.Mutex
}

// New returns the handler of all routes.
func New(config Config) http.Handler {
	s := &server{Config: config, outageLog: rate.Sometimes{Interval: time.Second}}
	gin.SetMode(gin.ReleaseMode)
	r := gin.New()
	// An id may hold an encoded slash, and Gin's own decoding would turn a plus into a space.
	r.UseEscapedPath, r.UnescapePathValues = true, false
	r.RedirectTrailingSlash, r.HandleMethodNotAllowed = false, true
	if s.AccessLog {
		r.Use(s.logAccess)
	}
	r.Use(s.measure)
	s.applyTo(r)
	r.NoRoute(s.noRoute)
	r.NoMethod(func(c *gin.Context) {
		s.fail(c, sale.Refuse(sale.MethodNotAllowed, "the route does not take this method"))
	})

	r.GET("/healthz", func(c *gin.Context) { reply(c, http.StatusOK, health{"ok"}) })
	r.GET("/readyz", s.ready)
	r.GET("/metrics", s.gate(auth.Admin, s.serveMetrics))
	if s.Sells {
		// It takes no place in a pool, which a client that is slow to read it would hold.
		r.GET("/openapi.yaml", s.answer(s.limitAddress(serveOpenAPI)))
		s.shopRoutes(r.Group("/v1"))
		s.adminRoutes(r.Group("/v1/admin"))
		s.consoleRoutes(r)
	}
	return r
}

func (s *server) noRoute(c *gin.Context) {
	s.fail(c, sale.Refuse(sale.RouteNotFound, "there is no such route"))
}

func (s *server) shopRoutes(r gin.IRoutes) {
	r.GET("/items/:item", s.gate(auth.Anonymous, s.readItem))
	r.GET("/items/:item/challenge", s.gate(auth.Buyer, s.issueChallenge))
	r.GET("/solver.js", s.gate(auth.Anonymous, serveSolver))
	r.POST("/items/:item/orders", s.gatePurchase(s.buy))
	r.GET("/items/:item/orders", s.gate(auth.Buyer, s.buyerOrders))
	r.GET("/orders/:order", s.gate(auth.Buyer, s.readOrder))
	r.POST("/orders/:order/cancel", s.gateCancel(s.cancel))
	r.POST("/orders/:order/confirm", s.gate(auth.Backend, s.confirm))
	r.POST("/orders/:order/refund", s.gate(auth.Backend, s.refund))
}

func (s *server) adminRoutes(r gin.IRoutes) {
	admin := func(method, path string, h handler) { r.Handle(method, path, s.gate(auth.Admin, h)) }
	admin(http.MethodGet, "/items", s.listItems)
	admin(http.MethodPut, "/items/:item", s.putItem)
	admin(http.MethodGet, "/items/:item", s.adminItem)
	admin(http.MethodPost, "/items/:item/adjustments", s.adjust)
	admin(http.MethodPost, "/items/:item/pause", s.setPhase(sale.Paused))
	admin(http.MethodPost, "/items/:item/resume", s.setPhase(sale.Running))
	admin(http.MethodPost, "/items/:item/close", s.setPhase(sale.Closed))
	admin(http.MethodPost, "/stock-files", s.loadStockFile)
	admin(http.MethodGet, "/hot-items", s.hotItems)
	admin(http.MethodGet, "/answers", s.answers)
	admin(http.MethodGet, "/pipeline", s.pipeline)
	admin(http.MethodGet, "/orders", s.searchOrders)
	admin(http.MethodGet, "/refunds", s.listRefunds)
	admin(http.MethodGet, "/events", s.listEvents)
	admin(http.MethodGet, "/items/:item/audit", s.auditItem)
	admin(http.MethodGet, "/audit", s.audit)
	admin(http.MethodPost, "/audit/repair", s.repair)
	admin(http.MethodGet, "/doctor", s.doctor)
	admin(http.MethodPost, "/lanes/:lane/skip", s.skipLog)
}

type health struct {
	Status string `json:"status"`
}

func (s *server) ready(c *gin.Context) {
	if err := s.Service.Ready(c.Request.Context()); err != nil {
		s.logOutage(c, err)
		s.fail(c, sale.Refuse(sale.Unavailable, "purchases cannot be taken yet; the service's log says why"))
		return
	}
	reply(c, http.StatusOK, health{"ready"})
}
