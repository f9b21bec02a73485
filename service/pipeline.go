package service

import (
	"context"
	"sync"
	"time"

	"flashsale/internal/chain"
	"flashsale/internal/sale"
	"flashsale/repo"
	"flashsale/stock"
)

// LaneReport says how far a lane's changes have come on their way from Redis to the books.
type LaneReport struct {
	stock.LaneStatus
	Halted string
	// Unrecorded counts the logged entries that the books do not have, and Lag is the age of the oldest.
	Unrecorded int64
	Lag        time.Duration
	// OutboxAge is the age of the oldest entry that the log does not have.
	OutboxAge time.Duration
}

// Pipeline reports on every lane. The books' side is as last read, so it answers while MySQL is down.
// An age that cannot be read is zero; the lane's other findings say why.
func (s *Service) Pipeline(ctx context.Context) []LaneReport {
	reports := make([]LaneReport, s.lanes)
	var asking sync.WaitGroup
	for lane, status := range s.stock.Status(ctx) {
		books, report := s.watched(lane), &reports[lane]
		report.LaneStatus, report.Halted = status, books.Halted
		if status.Head.Seq > status.Logged.Seq {
			asking.Go(func() { report.OutboxAge = s.outboxAge(ctx, lane) })
		}
		if books.Hash != "" && (status.Err != nil || status.Logged.Seq > books.Seq) {
			report.Unrecorded = max(0, status.Logged.Seq-books.Seq)
			asking.Go(func() { report.Lag = s.lag(ctx, lane, books) })
		}
	}
	asking.Wait()
	return reports
}

func (s *Service) outboxAge(ctx context.Context, lane int) time.Duration {
	entry, err := s.stock.OldestUnlogged(ctx, lane)
	if err != nil {
		return 0
	}
	at, _, err := sale.ParseEvents(entry.Body)
	if err != nil {
		return 0
	}
	return age(at)
}

func (s *Service) lag(ctx context.Context, lane int, books repo.Cursor) time.Duration {
	// A read of Kafka is shared among lanes, and so does not end with ctx.
	read := make(chan []chain.Record, 1)
	go func() {
		records, _, _ := s.log.Read(ctx, lane, books.Offset)
		read <- records
	}()
	var records []chain.Record
	select {
	case records = <-read:
	case <-ctx.Done():
	}
	position := books.Position
	for _, record := range records {
		next, entries, err := readRecord(position, record)
		if err != nil {
			break
		}
		if position = next; len(entries) > 0 {
			return age(entries[0].At)
		}
	}
	return 0
}

func age(millis int64) time.Duration { return max(0, time.Since(time.UnixMilli(millis))) }
