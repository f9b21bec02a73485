package app

import (
	"context"
	"net/http"
	"net/http/pprof"
)

// ServeProfiles answers /debug/pprof/ on a listener of its own, until stop is called.
func ServeProfiles(ctx context.Context, address string) (stop func(), err error) {
	// The cmdline route is left out, since the command line may hold credentials.
	routes := http.NewServeMux()
	routes.HandleFunc("GET /debug/pprof/", pprof.Index)
	routes.HandleFunc("GET /debug/pprof/profile", pprof.Profile)
	routes.HandleFunc("GET /debug/pprof/trace", pprof.Trace)
	return serveAside(ctx, address, routes)
}
