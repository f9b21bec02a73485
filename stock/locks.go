package stock

import (
	"context"
	"errors"
	"fmt"
	"time"

	lockredis "github.com/go-redsync/redsync/v4/redis"
	"github.com/redis/go-redis/v9"
)

// lockPool connects redsync to Redis without scripts, which its own adapter needs to unlock and to extend.
type lockPool struct{ client redis.UniversalClient }

func (p lockPool) Get(ctx context.Context) (lockredis.Conn, error) {
	return lockConn{ctx, p.client}, nil
}

type lockConn struct {
	ctx    context.Context // redsync's interface has no other place for it.
	client redis.UniversalClient
}

func (c lockConn) Get(name string) (string, error) {
	value, err := c.client.Get(c.ctx, name).Result()
	return value, ignoreNil(err)
}

func (c lockConn) Set(name, value string) (bool, error) {
	err := c.client.Set(c.ctx, name, value, 0).Err()
	return err == nil, err
}

func (c lockConn) SetNX(name, value string, expiry time.Duration) (bool, error) {
	return c.client.SetNX(c.ctx, name, value, expiry).Result()
}

func (c lockConn) PTTL(name string) (time.Duration, error) {
	return c.client.PTTL(c.ctx, name).Result()
}

func (lockConn) ScriptLoad(*lockredis.Script) error { return nil }

func (lockConn) Close() error { return nil }

// Eval stands in for redsync's two scripts. Both act only if the lock still has the caller's
// value: (name, value) unlocks, and (name, value, milliseconds) extends.
func (c lockConn) Eval(_ *lockredis.Script, args ...any) (any, error) {
	name := fmt.Sprint(args[0])
	var acted int64
	err := c.client.Watch(c.ctx, func(tx *redis.Tx) error {
		if value, err := tx.Get(c.ctx, name).Result(); err != nil || value != args[1] {
			return ignoreNil(err)
		}
		_, err := tx.TxPipelined(c.ctx, func(pipe redis.Pipeliner) error {
			if len(args) == 2 {
				pipe.Del(c.ctx, name)
			} else {
				pipe.Do(c.ctx, "pexpire", name, args[2])
			}
			return nil
		})
		if err == nil {
			acted = 1
		}
		return err
	}, name)
	if errors.Is(err, redis.TxFailedErr) {
		err = nil
	}
	return acted, err
}

func ignoreNil(err error) error {
	if errors.Is(err, redis.Nil) {
		return nil
	}
	return err
}
