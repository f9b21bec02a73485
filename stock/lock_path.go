package stock

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"regexp"
	"time"

	"github.com/go-redsync/redsync/v4"
	"github.com/redis/go-redis/v9"

	"flashsale/internal/sale"
)

const batchLockExpiry = time.Second

var replicationID = regexp.MustCompile(`master_replid:([[:xdigit:]]+)`)

// decideUnderLock is lua/decide.lua for a Redis that runs no scripts. The lock only keeps
// instances from wasting each other's work. Safety rests on WATCH: every writer touches the
// watched key, so a batch whose lock has expired cannot write over another's.
func (l *lane) decideUnderLock(ctx context.Context, this call) (d decision, err error) {
	ctx, cancel := context.WithTimeout(ctx, batchLockExpiry+callTimeout)
	defer cancel()
	mutex := l.store.locks.NewMutex(l.keys.batchLock, redsync.WithExpiry(batchLockExpiry), redsync.WithTimeoutFactor(0.5), redsync.WithTries(1))
	if err := lockSoon(ctx, mutex); err != nil {
		return d, err
	}
	defer unlock(ctx, mutex)

	for err = redis.TxFailedErr; errors.Is(err, redis.TxFailedErr); {
		if ctx.Err() != nil {
			return d, ErrBusy
		}
		err = l.store.client.Watch(ctx, func(tx *redis.Tx) (err error) {
			d, err = l.decideWatched(ctx, tx, this)
			return err
		}, l.keys.guarded()...)
	}
	return d, err
}

// lockSoon waits out another holder, but gives up at once on a Redis that fails.
func lockSoon(ctx context.Context, mutex *redsync.Mutex) error {
	for {
		err := mutex.TryLockContext(ctx)
		if failed, ok := errors.AsType[*redsync.RedisError](err); ok {
			return fmt.Errorf("take the lane's lock: %w", failed.Err)
		}
		if err == nil {
			return nil
		}
		select {
		case <-ctx.Done():
			return ErrBusy
		case <-time.After(rand.N(2 * time.Millisecond)):
		}
	}
}

// unlock can fail without harm: the lock expires.
func unlock(ctx context.Context, mutex *redsync.Mutex) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), callTimeout)
	defer cancel()
	_, _ = mutex.UnlockContext(ctx)
}

func (l *lane) decideWatched(ctx context.Context, tx *redis.Tx, this call) (decision, error) {
	pipe := tx.Pipeline()
	readState := l.queueState(ctx, pipe)
	draft := newDraft(ctx, tx, &l.keys)
	filled := draft.queuePrefetch(pipe, this.ops)
	info := pipe.Info(ctx, "replication")                                               // Last, so that only its own refusal is overlooked.
	if _, err := pipe.Exec(ctx); err != nil && (unanswered(err) || err != info.Err()) { //nolint:errorlint // The very same error.
		return decision{}, err
	}
	filled()

	state := readState()
	if err := state.usable(); err != nil {
		return decision{}, err
	}
	if this.token != state.meta["token"] || (this.number != "" && integer(this.number) <= integer(state.meta[l.callerField()])) {
		return decision{}, staleError{state.meta["token"]}
	}
	draft.now, draft.purged, draft.outboxFull = state.now, integer(state.meta["purged"]), state.outboxBytes() >= l.store.OutboxBytes

	server := state.meta["server"]
	if found := replicationID.FindStringSubmatch(info.Val()); found != nil && found[1] != server {
		server = found[1]
		draft.events = append(draft.events, noOp(this.nonce))
	}
	d := decision{now: state.now, head: state.head().Hash, verdicts: draft.decide(this.ops)}
	changed := len(draft.events) > 0

	// A batch that only read, or met a record that makes no sense, still ends in EXEC: that is
	// what says that it read one state.
	pipe = tx.TxPipeline()
	pipe.Exists(ctx, l.keys.meta)
	if draft.err == nil {
		if this.number != "" {
			pipe.HSet(ctx, l.keys.meta, l.callerField(), this.number)
		}
		draft.queueWrites(pipe, state.head().Seq+1)
		if changed {
			entry := state.head().Next(sale.JoinEvents(state.now, draft.events))
			text := entry.String()
			pipe.RPush(ctx, l.keys.outbox, text)
			pipe.HSet(ctx, l.keys.meta, "seq", entry.Seq, "hash", entry.Hash, "written", integer(state.meta["written"])+int64(len(text)), "server", server)
			if d.head = entry.Hash; l.relayedHere.Load() {
				d.entry = text
			}
		}
	}
	if _, err := pipe.Exec(ctx); err != nil {
		if redis.HasErrorPrefix(err, "WRONGTYPE") {
			// The other commands of the transaction have run.
			err = errors.Join(err, l.store.CloseLane(ctx, l.number, this.token))
		}
		return decision{}, err
	}
	if channel := l.wakeChannel(); changed && channel != "" {
		tx.Publish(ctx, channel, l.keys.meta) // Outside the transaction, which a refused channel would abort.
	}
	d.headLogged, d.current = d.head == state.logged().Hash, changed || state.current()
	return d, draft.err
}

func noOp(nonce string) string {
	event := sale.Event{Kind: sale.NoOp, Actor: sale.BySystem, Key: nonce}
	return event.Line()
}
