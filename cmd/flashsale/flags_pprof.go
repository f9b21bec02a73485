package main

import (
	"context"
	"fmt"

	"flashsale/internal/app"
)

type pprofFlags struct {
	PprofListen string `placeholder:"HOST:PORT" help:"Serve Go's profiles at /debug/pprof/ on this address, with no credential: keep it private. Off unless set."`
}

func (f *pprofFlags) serveProfiles(ctx context.Context) (stop func(), err error) {
	if f.PprofListen == "" {
		return func() {}, nil
	}
	if stop, err = app.ServeProfiles(ctx, f.PprofListen); err != nil {
		return nil, fmt.Errorf("--pprof-listen: %w", err)
	}
	return stop, nil
}
