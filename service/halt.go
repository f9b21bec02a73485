package service

import (
	"context"
	"errors"
	"fmt"

	"flashsale/internal/chain"
	"flashsale/internal/sale"
	"flashsale/mq"
)

var (
	errExpired = fmt.Errorf("%w: they were removed before they were read", chain.ErrLost)
	errInRange = errors.New("the log refused an offset that it has")
)

// explainRange says on which side of the log an offset lies.
func (s *Service) explainRange(ctx context.Context, lane int, offset int64) error {
	start, end, err := s.log.Bounds(ctx, lane)
	switch {
	case err != nil:
		return err
	case offset < start:
		return fmt.Errorf("%w (offset %d is next, and the log starts at %d)", errExpired, offset, start)
	case offset > end:
		return fmt.Errorf("%w: it had reached offset %d, and now ends at %d", chain.ErrLost, offset, end)
	}
	return errInRange
}

// halt stops a lane until an operator calls SkipLog. Going on would lose orders without a word.
func (s *Service) halt(ctx context.Context, lane int, cause error) error {
	s.config.Logger.ErrorContext(ctx, "halting a lane: see `flashsale doctor`", "lane", lane, "error", cause)
	// Were this given up while MySQL is down, a rebuild would later erase both the evidence and the last copy.
	for {
		if err := s.books.Halt(ctx, lane, cause.Error()); err == nil || !pause(ctx, tick) {
			return err
		}
	}
}

// SkipLog lets a halted lane go on from what the books have, and says what it passed over. If the
// cause has gone, as after an upgrade, that is nothing.
func (s *Service) SkipLog(ctx context.Context, lane int) (skipped string, err error) {
	if lane < 0 || lane >= s.lanes {
		return "", sale.Invalid("lane", "must be from 0 to %d", s.lanes-1)
	}
	cursor, err := s.books.Cursor(ctx, lane)
	if err != nil {
		return "", err
	}
	if cursor.Halted == "" {
		return "", sale.Refuse(sale.InvalidState, "lane %d is not halted", lane)
	}
	_, end, err := s.log.Bounds(ctx, lane)
	if err != nil {
		return "", err
	}
	records, _, err := s.log.Read(ctx, lane, cursor.Offset)
	if err == nil && len(records) > 0 {
		_, _, err = readRecord(cursor.Position, records[0])
	}

	offset := cursor.Offset
	switch {
	case err == nil:
		skipped = "nothing that the log still has: the books follow it from where they are"
	case errors.Is(err, chain.ErrUnreadable):
		offset, skipped = offset+1, fmt.Sprintf("the unreadable message at offset %d", offset)
	case errors.Is(err, chain.ErrLost), errors.Is(err, mq.ErrOutOfRange):
		// Nothing after a gap can continue the books' head.
		offset, skipped = end, fmt.Sprintf("all after entry %d; the books move from offset %d to the log's end, %d", cursor.Seq, offset, end)
	default:
		return "", err
	}
	if err := s.stock.CloseLane(ctx, lane, ""); err != nil {
		return "", err
	}
	s.config.Logger.WarnContext(ctx, "an operator resumes a halted lane", "lane", lane, "skipped", skipped)
	return skipped, s.books.Resume(ctx, lane, cursor.Position, offset)
}
