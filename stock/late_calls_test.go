package stock

import (
	"context"
	"fmt"
	"net"
	"os"
	"slices"
	"strconv"
	"testing"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"flashsale/internal/sale"
)

var errTimeout = &net.OpError{Op: "read", Err: os.ErrDeadlineExceeded}

// delayNextScript makes the next script call time out on its way. The result delivers it after all.
func (r *rig) delayNextScript() (deliver func()) {
	var delayed []any
	r.client.AddHook(interceptor(func(commands []redis.Cmder, send func() error) error {
		if delayed != nil || !includes(commands, "evalsha") {
			return send()
		}
		for _, arg := range commands[0].Args() {
			if bytes, ok := arg.([]byte); ok {
				arg = slices.Clone(bytes)
			}
			delayed = append(delayed, arg)
		}
		return failAll(commands, errTimeout)
	}))
	return func() { require.NoError(r.t, r.direct.Do(r.t.Context(), delayed...).Err()) }
}

func TestLateCallCannotSellToARefusedBuyer(t *testing.T) {
	t.Parallel()
	where := newPlace(t)
	r := selling(t, where, Lua, 0)
	deliver := r.delayNextScript()
	require.Equal(t, Outcome(sale.SoldOut), r.do(buy("hat", "ann")).Outcome)
	newRig(t, where, Lua).do(adjust("hat", 1, "key", "found one"))
	deliver()
	assert.Equal(t, sale.Counts{Total: 1, Available: 1}, r.counts("hat"))
}

func TestLateCallCannotReachARebuiltLane(t *testing.T) {
	t.Parallel()
	r := selling(t, newPlace(t), Lua, 0)
	deliver := r.delayNextScript()
	require.Equal(t, Outcome(sale.SoldOut), r.do(buy("hat", "ann")).Outcome)
	at := r.outbox().Logged
	r.restore(nil) // The call numbers go with the rest.
	require.NoError(t, r.Rebuild(t.Context(), 0, func(_ context.Context, loader *Loader) error {
		loader.Item(sale.Item{ID: "hat", Total: 1, Phase: sale.Running})
		return loader.Open(at)
	}))
	deliver()
	assert.Equal(t, sale.Counts{Total: 1, Available: 1}, r.counts("hat"))
}

func TestLostReplyBuysOnce(t *testing.T) {
	onBothPaths(t, func(t *testing.T, where place, path Path) {
		r, lost := selling(t, where, path, 5), false
		r.client.AddHook(interceptor(func(commands []redis.Cmder, send func() error) error {
			err := send()
			if !lost && (includes(commands, "evalsha") || includes(commands, "rpush")) {
				lost = true
				return failAll(commands, errTimeout)
			}
			return err
		}))
		assert.Equal(t, Created, r.do(buy("hat", "ann")).Outcome, "the buyer sent it once, so it is no replay")
		assert.True(t, lost)
		assert.Equal(t, sale.Counts{Total: 5, Available: 4, Sold: 1}, r.counts("hat"))
	})
}

func TestLockThatExpiresInMidBatchCannotOversell(t *testing.T) {
	onBothPaths(t, func(t *testing.T, where place, rivalPath Path) {
		slow, rival := selling(t, where, Lock, 1), newRig(t, where, rivalPath)
		var bob Verdict
		slow.client.AddHook(interceptor(func(commands []redis.Cmder, send func() error) error {
			if includes(commands, "rpush") && bob.Outcome == "" { // Ann's purchase is decided, and about to be written.
				require.NoError(t, rival.direct.Del(t.Context(), rival.lanes[0].keys.batchLock).Err())
				bob = rival.do(buy("hat", "bob"))
			}
			return send()
		}))
		assert.Equal(t, Outcome(sale.SoldOut), slow.do(buy("hat", "ann")).Outcome)
		assert.Equal(t, Created, bob.Outcome)
		assert.Equal(t, sale.Counts{Total: 1, Sold: 1}, slow.counts("hat"))
		assert.Len(t, slow.logAll(), 1)
	})
}

func TestLockPathTakesOneLockForABatchAndRunsNoScript(t *testing.T) {
	t.Parallel()
	r := selling(t, newPlace(t), Lock, 60)
	lock, sent := r.lanes[0].keys.batchLock, map[string]int{}
	r.client.AddHook(interceptor(func(commands []redis.Cmder, send func() error) error {
		for _, command := range commands {
			if args := command.Args(); len(args) > 1 && fmt.Sprint(args[1]) == lock {
				sent[command.Name()]++
			}
		}
		assert.False(t, includes(commands, "eval") || includes(commands, "evalsha"))
		return send()
	}))
	var crowd []request
	for n := range 100 {
		crowd = append(crowd, buy("hat", strconv.Itoa(n)))
	}
	for n, got := range r.batch(crowd...) {
		assert.Equal(t, n < 60, got.Outcome == Created, "buyer %d got %+v", n, got)
	}
	assert.Equal(t, 1, sent["set"])
	assert.Equal(t, 1, sent["del"])
}
