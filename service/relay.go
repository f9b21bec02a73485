package service

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"flashsale/internal/chain"
	"flashsale/mq"
	"flashsale/stock"
)

// markInterval is how long a busy relay may put off marking.
const markInterval = 50 * time.Millisecond

// relay moves one lane's outbox into the log, and keeps the lane honest against it. It also starts
// the lane's expiry and its rebuilds.
type relay struct {
	*Service
	lane int

	// progress is learnt from the log and not yet marked in Redis.
	progress stock.Progress
	// outbox is the lane as of markedAt, with what this relay has logged since.
	outbox              stock.Outbox
	markedAt, checkedAt time.Time

	sweeping atomic.Bool
	sweeps   sync.WaitGroup
}

func (r *relay) run(ctx context.Context) {
	defer r.sweeps.Wait()
	t := trouble{logger: r.config.Logger.With("lane", r.lane), what: "the relay"}
	for ctx.Err() == nil {
		if !r.peers.relays(r.lane) && r.progress.Token == "" {
			pause(ctx, tick)
			continue
		}
		err := r.pass(ctx)
		if t.note(ctx, err); err != nil {
			pause(ctx, tick)
		}
	}
}

// pass marks what the last pass learnt, and then logs what is new, or waits for that and checks the log's end meanwhile.
func (r *relay) pass(ctx context.Context) (err error) {
	r.outbox, err = r.stock.Mark(ctx, r.lane, r.progress)
	if errors.Is(err, stock.ErrClosed) {
		r.progress = stock.Progress{}
		return r.rebuild(ctx, r.lane)
	} else if err != nil {
		return err
	}
	r.progress, r.markedAt = stock.Progress{}, time.Now()
	if !r.peers.relays(r.lane) {
		return nil
	}
	if books := r.watched(r.lane); books.Halted != "" || books.RebuildSeq > r.outbox.BuiltFrom {
		if closed, err := r.closeIfBooksSay(ctx); closed || err != nil {
			return err
		}
	}
	if r.outbox.HoldsDue {
		r.sweep(ctx)
	}

	if len(r.outbox.Entries) > 0 || (time.Since(r.checkedAt) < 2*tick && r.awaitEntries(ctx, nextBeat(tick))) {
		return r.publishUntilMark(ctx)
	}
	return r.learn(ctx, func(ctx context.Context) (chain.Position, error) { return r.readOn(ctx, r.outbox.Logged, -1) })
}

// awaitEntries reports whether anything was proposed in time, and takes what this process handed over.
func (r *relay) awaitEntries(ctx context.Context, until <-chan time.Time) bool {
	select {
	case <-r.stock.Proposed(r.lane):
		r.outbox.Entries = r.stock.HandedOver(r.lane, r.outbox.Logged.Head)
		return true
	case <-ctx.Done():
	case <-until:
	}
	return false
}

// publishUntilMark logs the entries at hand, and those that follow for as long as marking can wait.
func (r *relay) publishUntilMark(ctx context.Context) error {
	markDue := nextBeat(markInterval)
	for entries, bytes := 0, 0; len(r.outbox.Entries) > 0; {
		if err := r.learn(ctx, r.publish); err != nil {
			return err
		}
		for _, entry := range r.outbox.Entries {
			entries, bytes = entries+1, bytes+len(entry.Body)
		}
		r.outbox.Logged, r.outbox.Entries = r.progress.Position, nil
		if r.stock.MarkCanWait(entries, bytes) {
			r.awaitEntries(ctx, markDue)
		}
	}
	return nil
}

// closeIfBooksSay stops selling when the books want a rebuild, or can record nothing more.
func (r *relay) closeIfBooksSay(ctx context.Context) (closed bool, err error) {
	books, err := r.books.Cursor(ctx, r.lane)
	if err != nil || (books.Halted == "" && books.RebuildSeq <= r.outbox.BuiltFrom) {
		return false, err
	}
	return true, r.stock.CloseLane(ctx, r.lane, r.outbox.Token)
}

// learn finds the log's end, for the next pass to mark.
func (r *relay) learn(ctx context.Context, find func(context.Context) (chain.Position, error)) error {
	// The time is taken before the log is asked, so a relay that then stalls cannot make old news look fresh.
	started := time.Now()
	position, err := find(ctx)
	if errors.Is(err, mq.ErrOutOfRange) {
		err = r.explainRange(ctx, r.lane, r.outbox.Logged.Offset)
	}
	switch {
	case err == nil:
		r.checkedAt = started
		r.progress = stock.Progress{Token: r.outbox.Token, Position: position, CheckedAt: r.outbox.Now + started.Sub(r.markedAt).Milliseconds()}
		return nil
	case errors.Is(err, errExpired), errors.Is(err, chain.ErrUnreadable):
		// The books may be past this place. If not, their consumer will halt the lane.
		return errors.Join(err, r.stock.CloseLane(ctx, r.lane, r.outbox.Token))
	case errors.Is(err, chain.ErrLost):
		return errors.Join(err, r.halt(ctx, r.lane, err), r.stock.CloseLane(ctx, r.lane, r.outbox.Token))
	}
	return err
}

func (r *relay) publish(ctx context.Context) (chain.Position, error) {
	position := r.outbox.Logged
	message := chain.Message{Expected: position, Entries: r.outbox.Entries}
	offset, err := r.log.Append(ctx, r.lane, message.Bytes())
	if err == nil && offset > position.Offset {
		position, err = r.readOn(ctx, position, offset)
	}
	if err != nil {
		return position, err
	}
	position, counted, err := position.Follow(offset, message)
	r.stock.Logged(r.lane, counted)
	return position, err
}

// readOn follows what others wrote, up to an offset, or for -1 to the log's present end.
func (r *relay) readOn(ctx context.Context, position chain.Position, until int64) (chain.Position, error) {
	for empty := 0; empty < 10; {
		records, end, err := r.log.Tail(ctx, r.lane, position.Offset)
		if err != nil {
			return position, err
		}
		if until < 0 {
			until = end
		}
		for i := 0; i < len(records) && position.Offset < until; i++ {
			var counted []chain.Entry
			if position, counted, err = position.Read(records[i]); err != nil {
				return position, err
			}
			r.stock.Logged(r.lane, counted)
		}
		if position.Offset >= until {
			return position, nil
		}
		if len(records) == 0 {
			empty++
		}
	}
	return position, fmt.Errorf("the log does not give the message at offset %d", position.Offset)
}

// sweep releases overdue holds, a batch at a time, in turn with the purchases.
func (r *relay) sweep(ctx context.Context) {
	if r.sweeping.Swap(true) {
		return
	}
	r.sweeps.Go(func() {
		defer r.sweeping.Store(false)
		for ctx.Err() == nil {
			// After a failure, the relay's next pass finds the holds still due.
			if due, err := r.stock.Expire(r.lane); err != nil || due < stock.MaxExpire {
				return
			}
		}
	})
}
