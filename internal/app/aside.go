package app

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"time"
)

// serveAside answers on an address of its own, with no credential, until stop is called.
func serveAside(ctx context.Context, address string, routes http.Handler) (stop func(), err error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", address)
	if err != nil {
		return nil, err
	}
	server := &http.Server{Handler: routes, ReadHeaderTimeout: 5 * time.Second, IdleTimeout: 2 * time.Minute}
	go func() { _ = server.Serve(listener) }()
	return func() { _ = server.Close() }, nil
}

// serveMetrics answers scrapes until ctx ends.
func (a *App) serveMetrics(ctx context.Context, metrics http.Handler) error {
	if a.config.MetricsListen == "" {
		return nil
	}
	routes := http.NewServeMux()
	routes.Handle("GET /metrics", metrics)
	stop, err := serveAside(ctx, a.config.MetricsListen, routes)
	if err != nil {
		return fmt.Errorf("--metrics-listen: %w", err)
	}
	a.running.Go(func() {
		<-ctx.Done()
		stop()
	})
	return nil
}
