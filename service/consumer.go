package service

import (
	"context"
	"errors"
	"fmt"
	"maps"

	"flashsale/internal/chain"
	"flashsale/internal/sale"
	"flashsale/mq"
	"flashsale/repo"
)

// consumer applies one lane's log to the books. It resumes from the books' own cursor, never from Kafka's.
type consumer struct {
	*Service
	lane int
	// cursor is where the books are. Its hash is empty when that must be read again.
	cursor repo.Cursor
}

func (c *consumer) run(ctx context.Context) {
	t := trouble{logger: c.config.Logger.With("lane", c.lane), what: "the consumer"}
	for ctx.Err() == nil {
		var more bool
		var err error
		if c.peers.consumes(c.lane) {
			more, err = c.pass(ctx)
		} else {
			c.cursor = repo.Cursor{}
		}
		if err != nil {
			more, c.cursor = false, repo.Cursor{}
		}
		if !errors.Is(err, repo.ErrMoved) {
			t.note(ctx, err)
		}
		if !more {
			pause(ctx, tick)
		}
	}
}

// pass applies one read of the log, and reports whether the log has more.
func (c *consumer) pass(ctx context.Context) (more bool, err error) {
	if c.cursor.Hash == "" {
		if c.cursor, err = c.books.Cursor(ctx, c.lane); err != nil {
			return false, err
		}
	}
	var records []chain.Record
	var end int64
	if c.cursor.Halted == "" {
		records, end, err = c.log.Read(ctx, c.lane, c.cursor.Offset)
	}
	if errors.Is(err, mq.ErrOutOfRange) {
		err = c.explainRange(ctx, c.lane, c.cursor.Offset)
	} else if err == nil {
		err = c.apply(ctx, records)
	}
	if errors.Is(err, chain.ErrLost) || errors.Is(err, chain.ErrUnreadable) {
		return false, c.haltHere(ctx, err)
	}
	more = c.cursor.Offset < end
	if len(records) == 0 && c.watched(c.lane) != c.cursor {
		// With nothing to write, no compare-and-set would notice a restored backup or the end of a halt.
		c.cursor = repo.Cursor{}
	}
	return more, err
}

func (c *consumer) haltHere(ctx context.Context, cause error) error {
	if stored, err := c.books.Cursor(ctx, c.lane); err != nil {
		return err
	} else if stored.Position != c.cursor.Position {
		return repo.ErrMoved
	}
	return errors.Join(cause, c.halt(ctx, c.lane, cause))
}

// apply stops with the books exactly at a message that cannot be followed.
func (c *consumer) apply(ctx context.Context, records []chain.Record) error {
	step := repo.Step{Lane: c.lane, To: c.cursor.Position}
	events, limit := 0, c.pace().Step()
	for _, record := range records {
		next, entries, err := readRecord(step.To, record)
		if err != nil {
			if commitErr := c.commit(ctx, step, events); commitErr != nil {
				return commitErr
			}
			return err
		}
		for _, entry := range entries {
			if events >= limit {
				if err := c.commit(ctx, step, events); err != nil || !c.peers.consumes(c.lane) {
					return err
				}
				step.Entries, events, limit = nil, 0, c.pace().Step()
			}
			step.Entries, step.To.Head, events = append(step.Entries, entry), entry.Head, events+len(entry.Events)
		}
		step.To = next
	}
	return c.commit(ctx, step, events)
}

func (c *consumer) pace() *mq.Pacer {
	if c.peers.rebuildWaits(c.lane) {
		return c.recoveryPace
	}
	return c.applyPace
}

// awaitTurn picks the pace anew for each part, so that a rebuild need not sit out a big entry at the calm rate.
func (c *consumer) awaitTurn(ctx context.Context, events int) (err error) {
	for events > 0 && err == nil {
		pace := c.pace()
		err, events = pace.Wait(ctx, min(events, pace.Step())), events-pace.Step()
	}
	return err
}

func (c *consumer) commit(ctx context.Context, step repo.Step, events int) error {
	if step.From = c.cursor.Position; step.From == step.To {
		return nil
	}
	if err := c.awaitTurn(ctx, events); err != nil {
		return err
	}
	return c.applying.do(ctx, func() error {
		rejected, err := c.books.Apply(ctx, step)
		if err != nil {
			return err
		}
		c.cursor.Position = step.To
		if rejected > 0 {
			c.rejected.Add(int64(rejected))
			c.config.Logger.ErrorContext(ctx, "the books had no stock for logged changes: see the refund list and `flashsale audit`", "lane", c.lane, "rejected", rejected)
		}
		return nil
	})
}

// readRecord returns the position after a record, and its entries that count.
func readRecord(position chain.Position, record chain.Record) (chain.Position, []repo.Entry, error) {
	next, counted, err := position.Read(record)
	if err != nil {
		return position, nil, err
	}
	entries := make([]repo.Entry, len(counted))
	for i, entry := range counted {
		entries[i].Entry = entry
		if entries[i].At, entries[i].Events, err = sale.ParseEvents(entry.Body); err != nil {
			return position, nil, fmt.Errorf("offset %d: %w: %w", record.Offset, chain.ErrUnreadable, err)
		}
	}
	return next, entries, nil
}

// offsetCommitter copies the books' offsets to the consumer group, for ordinary lag tools.
type offsetCommitter struct {
	*Service
	committed map[int]int64
}

func (o *offsetCommitter) pass(ctx context.Context) error {
	offsets := map[int]int64{}
	for lane := range o.lanes {
		if cursor := o.watched(lane); cursor.Hash != "" && o.peers.consumes(lane) {
			offsets[lane] = cursor.Offset
		}
	}
	if len(offsets) == 0 || maps.Equal(offsets, o.committed) {
		return nil
	}
	err := o.log.Commit(ctx, offsets)
	if err == nil {
		o.committed = offsets
	}
	return err
}
