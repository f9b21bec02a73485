package limiter

import (
	"context"
	"crypto/rand"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/redis/go-redis/v9"
	"golang.org/x/sync/singleflight"
)

const keyCheckInterval = time.Second

// sharedKeys agrees on a random signing key through Redis.
//
// The key is not derived from a credential: rotating one would void the challenges in flight,
// and every buyer would hold a signature against which to guess it offline.
type sharedKeys struct {
	client redis.UniversalClient
	name   string
	known  atomic.Pointer[keyRing]
	// checkedAt is in Unix nanoseconds.
	checkedAt atomic.Int64
	first     singleflight.Group
}

// keyRing keeps the previous key for challenges issued before an emptied Redis got a new one.
type keyRing struct {
	current, previous string
}

// get asks Redis at most once a second, in one caller. Without an answer it keeps the keys it has.
func (s *sharedKeys) get(ctx context.Context, now time.Time) (*keyRing, error) {
	if s.known.Load() == nil {
		_, err, _ := s.first.Do("", func() (any, error) { return nil, s.agree(ctx) })
		return s.known.Load(), err
	}
	last := s.checkedAt.Load()
	if now.Sub(time.Unix(0, last)).Abs() >= keyCheckInterval && s.checkedAt.CompareAndSwap(last, now.UnixNano()) {
		_ = s.agree(ctx)
	}
	return s.known.Load(), nil
}

// agree offers this instance's key, which also restores it to an emptied Redis, and adopts the stored one.
func (s *sharedKeys) agree(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), redisTimeout)
	defer cancel()

	own := keyRing{current: rand.Text()}
	if known := s.known.Load(); known != nil {
		own = *known
	}
	var stored *redis.StringCmd
	if _, err := s.client.Pipelined(ctx, func(pipe redis.Pipeliner) error {
		pipe.SetNX(ctx, s.name, own.current, 0)
		stored = pipe.Get(ctx, s.name)
		return nil
	}); err != nil {
		return fmt.Errorf("read the challenge key: %w", err)
	}
	if stored.Val() != own.current {
		own = keyRing{current: stored.Val(), previous: own.current}
	}
	s.known.Store(&own)
	return nil
}
