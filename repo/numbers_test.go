package repo_test

import (
	"context"
	"log/slog"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"flashsale/repo"
)

func (l *ledger) numbers() *repo.Numbers {
	numbers, err := l.NewNumbers(l.t.Context())
	assert.NoError(l.t, err)
	return numbers
}

// drain takes all that a process has in hand, and returns the last.
func drain(numbers *repo.Numbers) (last int64) {
	for number, ok := numbers.Next(); ok; number, ok = numbers.Next() {
		last = number
	}
	return last
}

func TestProcessesThatStartTogetherShareNoNumber(t *testing.T) {
	onBothBooks(t, func(t *testing.T, l *ledger) {
		const segment = 1_000_000
		firsts := make([]int64, 8)
		var starting sync.WaitGroup
		for i := range firsts {
			starting.Go(func() { firsts[i], _ = l.numbers().Next() })
		}
		starting.Wait()
		slices.Sort(firsts)
		for i := 1; i < len(firsts); i++ {
			assert.GreaterOrEqual(t, firsts[i]-firsts[i-1], int64(segment))
		}
	})
}

func TestRestoredBackupReissuesNoNumber(t *testing.T) {
	onBothBooks(t, func(t *testing.T, l *ledger) {
		numbers := l.numbers()
		restoreTakesUntil := time.Now().Add(time.Second) // The floor passes a segment in a quarter of a second.
		issued := drain(numbers)
		time.Sleep(time.Until(restoreTakesUntil))
		l.exec("UPDATE settings SET setting = '1' WHERE name = 'next_order_number'")
		first, _ := l.numbers().Next()
		assert.Greater(t, first, issued)

		// The process that ran dry gets more once it can fetch ahead.
		ctx, stop := context.WithCancel(t.Context())
		var running sync.WaitGroup
		running.Go(func() { numbers.Run(ctx, slog.New(slog.DiscardHandler)) })
		defer running.Wait()
		defer stop()
		require.Eventually(t, func() bool {
			next, ok := numbers.Next()
			return ok && assert.Greater(t, next, first)
		}, time.Minute, 10*time.Millisecond)
	})
}
