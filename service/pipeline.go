package service

import (
	"context"
	"sync"
	"time"

	"flashsale/stock"
)

// LaneReport says how far a lane's changes have come on their way from Redis to the books.
type LaneReport struct {
	stock.LaneStatus
	Halted string
	// Unrecorded counts the logged entries that the books do not have, and Lag is the age of the oldest.
	Unrecorded int64
	Lag        time.Duration
}

// Pipeline reports on every lane. The books' side is as last read, so it answers while MySQL is down.
func (s *Service) Pipeline(ctx context.Context) []LaneReport {
	reports := make([]LaneReport, s.lanes)
	var asking sync.WaitGroup
	for lane, status := range s.stock.Status(ctx) {
		books := s.watched(lane)
		reports[lane] = LaneReport{LaneStatus: status, Halted: books.Halted}
		if books.Hash == "" || (status.Err == nil && status.Logged.Seq <= books.Seq) {
			continue
		}
		reports[lane].Unrecorded = max(0, status.Logged.Seq-books.Seq)
		asking.Go(func() {
			// With the log away or unreadable, the age stays unknown; other findings say why.
			records, _, _ := s.log.Read(ctx, lane, books.Offset)
			for position := books.Position; len(records) > 0; records = records[1:] {
				next, entries, err := readRecord(position, records[0])
				if len(entries) > 0 {
					reports[lane].Lag = max(0, time.Since(time.UnixMilli(entries[0].At)))
				}
				if position = next; err != nil || len(entries) > 0 {
					return
				}
			}
		})
	}
	asking.Wait()
	return reports
}
