package service

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"flashsale/internal/sale"
	"flashsale/internal/wire"
	"flashsale/stock"
)

const (
	auditTimeout  = 2 * time.Minute
	reopenTimeout = time.Minute
)

// AuditSummary is the outcome of the latest audit of all lanes.
type AuditSummary struct {
	At int64 `json:"at"`
	// Differences counts what was found, and Unchecked the lanes that could not be compared.
	Differences int `json:"differences"`
	Unchecked   int `json:"unchecked"`
}

// auditLane tries again where a rebuild or a failover got in the way. One audit runs at a time.
func (s *Service) auditLane(ctx context.Context, lane int, only string, everyRecord bool) (items []wire.ItemAudit, problems []string, err error) {
	err = s.auditing.do(ctx, func() (err error) {
		for range 4 {
			items, problems, err = (&laneAudit{Service: s, lane: lane, only: only, everyRecord: everyRecord}).run(ctx)
			if (!errors.Is(err, stock.ErrClosed) && !errors.Is(err, errOffChain)) || !pause(ctx, tick) {
				break
			}
		}
		return err
	})
	return items, problems, err
}

// AuditItem compares one item, and each of its orders, in Redis, the log and the books.
func (s *Service) AuditItem(ctx context.Context, id string) (wire.ItemAudit, error) {
	if unknown, err := s.neverLoaded(ctx, id); unknown {
		return wire.ItemAudit{}, cmp.Or(err, error(errItemNotFound))
	}
	ctx, cancel := context.WithTimeout(ctx, auditTimeout)
	defer cancel()
	items, _, err := s.auditLane(ctx, sale.LaneOf(id, s.lanes), id, true)
	switch {
	case err != nil:
		return wire.ItemAudit{}, sale.Refuse(sale.Unavailable, "the item's lane cannot be compared now: %v", err)
	case len(items) == 0:
		return wire.ItemAudit{}, errItemNotFound
	}
	return items[0], nil
}

// Audit compares everything. It changes nothing.
func (s *Service) Audit(ctx context.Context) wire.Audit {
	report, _ := s.auditAll(ctx, true)
	return report
}

// auditAll also returns the lanes that differ.
func (s *Service) auditAll(ctx context.Context, everyRecord bool) (report wire.Audit, differing []int) {
	ctx, cancel := context.WithTimeout(ctx, auditTimeout)
	defer cancel()
	report = wire.Audit{Items: []wire.ItemAudit{}, Problems: []string{}}
	var summary AuditSummary
	for lane := range s.lanes {
		items, problems, err := s.auditLane(ctx, lane, "", everyRecord)
		if err != nil {
			summary.Unchecked++
			report.Problems = append(report.Problems, fmt.Sprintf("lane %d cannot be compared: %v", lane, err))
			continue
		}
		if report.ItemsChecked += len(items); len(items) > 0 {
			report.Pending += items[0].Pending
		}
		found := len(problems)
		for _, item := range items {
			if found += len(item.Differences); !item.OK {
				report.Items = append(report.Items, item)
			}
		}
		if report.Problems = append(report.Problems, problems...); found > 0 {
			summary.Differences, differing = summary.Differences+found, append(differing, lane)
		}
	}
	report.OK, summary.At = summary.Differences+summary.Unchecked == 0, time.Now().UnixMilli()
	if !errors.Is(ctx.Err(), context.Canceled) {
		s.peers.setAudit(summary)
	}
	return report, differing
}

// Repair takes the books' totals and orders for the truth. It recounts each differing item's
// counters from them, rebuilds its lane, and returns a second audit.
func (s *Service) Repair(ctx context.Context) (wire.Audit, error) {
	report, lanes := s.auditAll(ctx, true)
	if len(lanes) == 0 {
		return report, nil
	}
	ctx, cancel := context.WithTimeout(ctx, auditTimeout+reopenTimeout)
	defer cancel()
	for _, item := range report.Items {
		s.config.Logger.WarnContext(ctx, "repairing an item", "item", item.ItemID, "differences", item.Differences)
		if err := s.books.RepairCounters(ctx, sale.LaneOf(item.ItemID, s.lanes), item.ItemID); err != nil {
			return report, err
		}
	}
	for _, lane := range lanes {
		if err := s.stock.CloseLane(ctx, lane, ""); err != nil {
			return report, err
		}
	}
	for deadline := time.Now().Add(reopenTimeout); time.Now().Before(deadline) && pause(ctx, tick); {
		if status := s.stock.Status(ctx); !slices.ContainsFunc(lanes, func(lane int) bool { return !status[lane].Current }) {
			break
		}
	}
	report = s.Audit(ctx)
	report.RepairedLanes = lanes
	return report, nil
}

// auditPeriodically runs in one consumer. It leaves out the single records, which would read every live order each time.
func (s *Service) auditPeriodically(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(s.config.AuditInterval): // Not pause, whose beat could come just after the start.
		}
		if !s.peers.consumes(0) {
			continue
		}
		if report, _ := s.auditAll(ctx, false); !report.OK && ctx.Err() == nil {
			s.config.Logger.ErrorContext(ctx, "the periodic audit is not clean: run `flashsale audit`", "items", len(report.Items), "problems", report.Problems)
		}
	}
}

// LatestAudit is the newest summary that any live process has. Its time is 0 before the first.
func (s *Service) LatestAudit() (latest AuditSummary) {
	for _, process := range s.peers.live() {
		if process.Audit.At > latest.At {
			latest = process.Audit
		}
	}
	return latest
}

func (p *peers) setAudit(summary AuditSummary) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.own.Audit = summary
}
