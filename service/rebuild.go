package service

import (
	"context"
	"errors"
	"fmt"
	"time"

	"golang.org/x/time/rate"

	"flashsale/internal/chain"
	"flashsale/internal/sale"
	"flashsale/repo"
	"flashsale/stock"
)

const booksPollInterval = 50 * time.Millisecond

// newReloadLimits spares MySQL when a lane closes again and again, as it does while Redis evicts or
// has two primaries: after a few rebuilds in a row, each must wait its turn.
func newReloadLimits(lanes int) []*rate.Limiter {
	limits := make([]*rate.Limiter, lanes)
	for lane := range limits {
		limits[lane] = rate.NewLimiter(rate.Every(2*time.Second), 5)
	}
	return limits
}

// rebuild loads a closed lane from the books, once they have all that the log had when it began.
func (s *Service) rebuild(ctx context.Context, lane int) error {
	if s.reloads[lane].Tokens() < 1 {
		pause(ctx, tick)
		return nil
	}
	// A halted lane's keys are left alone: they may be the last copy of what the log lost.
	if _, err := s.runningCursor(ctx, lane); err != nil {
		return err
	}
	started := time.Now()
	err := s.stock.Rebuild(ctx, lane, func(ctx context.Context, loader *stock.Loader) error {
		if err := s.awaitBooks(ctx, lane); err != nil {
			return err
		}
		level := time.Now()
		s.reloads[lane].Reserve()
		return s.loading.do(ctx, func() error {
			return s.books.ReadLane(ctx, lane, func(snapshot *repo.Snapshot) error {
				err := load(snapshot, loader)
				if err == nil && snapshot.Seq > 0 {
					s.peers.countRebuild(lane)
					s.config.Logger.InfoContext(ctx, "rebuilt a lane", "lane", lane, "seq", snapshot.Seq, "waited", level.Sub(started), "loaded_in", time.Since(level))
				}
				return err
			})
		})
	})
	if errors.Is(err, stock.ErrNotNeeded) {
		pause(ctx, tick)
		return nil
	}
	return err
}

func (s *Service) runningCursor(ctx context.Context, lane int) (repo.Cursor, error) {
	cursor, err := s.books.Cursor(ctx, lane)
	if err == nil && cursor.Halted != "" {
		err = fmt.Errorf("the lane is halted: %s", cursor.Halted)
	}
	return cursor, err
}

func (s *Service) awaitBooks(ctx context.Context, lane int) error {
	_, end, err := s.log.Bounds(ctx, lane)
	if err != nil {
		return err
	}
	s.peers.setRebuilding(lane, true)
	defer s.peers.setRebuilding(lane, false)
	for {
		cursor, err := s.runningCursor(ctx, lane)
		if err != nil || cursor.Offset == end {
			return err
		}
		if cursor.Offset > end {
			// Either the log has grown meanwhile, or it has lost what the books have.
			if err = s.explainRange(ctx, lane, cursor.Offset); errors.Is(err, errInRange) {
				return nil
			} else if errors.Is(err, chain.ErrLost) {
				return errors.Join(err, s.halt(ctx, lane, err))
			}
			return err
		}
		if !pause(ctx, booksPollInterval) {
			return ctx.Err()
		}
	}
}

func load(snapshot *repo.Snapshot, loader *stock.Loader) error {
	items, err := snapshot.Items("")
	if err != nil {
		return err
	}
	for _, item := range items {
		// Where a row was edited by hand, sell no more than the books' guard will let through.
		item.Total = min(item.Total, item.Stock+item.Held+item.Sold)
		loader.Item(item.Item)
	}
	if err := snapshot.Stream(liveIDs(items), loader); err != nil {
		return err
	}
	return loader.Open(snapshot.Position)
}

// liveIDs lists the items whose orders belong in Redis.
func liveIDs(items []repo.Item) (ids []string) {
	for i := range items {
		if items[i].Phase != sale.Closed {
			ids = append(ids, items[i].ID)
		}
	}
	return ids
}
