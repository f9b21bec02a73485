package repo

import (
	"context"
	"errors"
	"log/slog"
	"strconv"
	"sync"
	"time"

	"gorm.io/gorm"
)

const (
	segmentSize = 1_000_000
	// A segment never starts below a floor that rises with the clock, so a restored backup reissues no number.
	floorPerMilli = 4096
	floorEpoch    = 1_767_225_600_000 // 2026-01-01
)

// Numbers hands out order numbers from segments, with the next segment fetched ahead, so that no
// purchase waits for the database.
type Numbers struct {
	books  *Books
	hungry chan struct{}

	mu               sync.Mutex
	next, end, ahead int64
}

// NewNumbers takes the first two segments.
func (b *Books) NewNumbers(ctx context.Context) (n *Numbers, err error) {
	n = &Numbers{books: b, hungry: make(chan struct{}, 1)}
	if n.next, err = b.takeSegment(ctx, 0); err == nil {
		n.end = n.next + segmentSize
		n.ahead, err = b.takeSegment(ctx, 0)
	}
	return n, err
}

// Next returns false when both segments are used up and the database has not given another.
func (n *Numbers) Next() (int64, bool) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.next == n.end {
		if n.ahead == 0 {
			return 0, false
		}
		n.next, n.end, n.ahead = n.ahead, n.ahead+segmentSize, 0
		n.hungry <- struct{}{}
	}
	n.next++
	return n.next - 1, true
}

// Run fetches ahead until ctx ends.
func (n *Numbers) Run(ctx context.Context, logger *slog.Logger) {
	var retry <-chan time.Time
	for {
		select {
		case <-ctx.Done():
			return
		case <-n.hungry:
		case <-retry:
		}
		first, err := n.books.takeSegment(ctx, 0)
		if err != nil {
			logger.WarnContext(ctx, "cannot take the next segment of order ids", "error", err)
			retry = time.After(2 * time.Second)
			continue
		}
		n.mu.Lock()
		n.ahead = first
		n.mu.Unlock()
	}
}

// takeSegment returns the first number, at least from, of a segment that nobody else gets.
func (b *Books) takeSegment(ctx context.Context, from int64) (first int64, err error) {
	err = b.query(ctx, func(db *gorm.DB) error {
		for {
			stored, err := readSettings(db)
			if err != nil {
				return err
			} else if Stage(stored[settingStage]) == retired {
				return errRetired
			}
			next, err := strconv.ParseInt(stored[settingNextID], 10, 64)
			if err != nil {
				return err
			}
			first = onStripe(max(from, next, (time.Now().UnixMilli()-floorEpoch)*floorPerMilli), stored[settingStripe])
			update := setting(db, settingNextID).Where("setting = ?", stored[settingNextID]).Update("setting", strconv.FormatInt(first+segmentSize, 10))
			if err := moved(update); !errors.Is(err, ErrMoved) {
				return err
			}
		}
	})
	return first, err
}

// onStripe rounds up to an even segment for stripe "0", and to an odd one for "1". Books that never moved have no stripe.
func onStripe(number int64, stripe string) int64 {
	if stripe == "" {
		return number
	}
	segment := (number + segmentSize - 1) / segmentSize
	if strconv.FormatInt(segment%2, 10) != stripe {
		segment++
	}
	return segment * segmentSize
}
