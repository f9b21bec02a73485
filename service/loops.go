package service

import (
	"context"
	"log/slog"
	"time"
)

// tick is how often an idle lane is looked at.
const tick = 250 * time.Millisecond

// nextBeat fires at the same moment for all callers, so that their calls share round trips.
func nextBeat(interval time.Duration) <-chan time.Time {
	return time.After(interval - time.Duration(time.Now().UnixNano())%interval)
}

// pause waits for the next beat, and reports whether to go on.
func pause(ctx context.Context, interval time.Duration) bool {
	select {
	case <-nextBeat(interval):
		return true
	case <-ctx.Done():
		return false
	}
}

// every makes a loop of a single pass.
func (s *Service) every(interval time.Duration, what string, pass func(context.Context) error) func(context.Context) {
	return func(ctx context.Context) {
		t := trouble{logger: s.config.Logger, what: what}
		for going := true; going; going = pause(ctx, interval) {
			t.note(ctx, pass(ctx))
		}
	}
}

// trouble logs a loop's failure when it starts, once a minute while it lasts, and when it ends.
type trouble struct {
	logger   *slog.Logger
	what     string
	loggedAt time.Time
}

func (t *trouble) note(ctx context.Context, err error) {
	switch {
	case ctx.Err() != nil:
	case err != nil && time.Since(t.loggedAt) > time.Minute:
		t.logger.WarnContext(ctx, t.what+" is failing", "error", err)
		t.loggedAt = time.Now()
	case err == nil && !t.loggedAt.IsZero():
		t.logger.InfoContext(ctx, t.what+" works again")
		t.loggedAt = time.Time{}
	}
}

// slots bounds how much of some work runs at once.
type slots chan struct{}

func (s slots) do(ctx context.Context, work func() error) error {
	select {
	case s <- struct{}{}:
		defer func() { <-s }()
		return work()
	case <-ctx.Done():
		return ctx.Err()
	}
}
