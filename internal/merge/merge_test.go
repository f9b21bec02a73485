package merge

import (
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestCallersThatWaitShareTheNextRunAndOtherKeysGoOn(t *testing.T) {
	running, release := make(chan struct{}), make(chan struct{})
	var runs [][]int
	q := New[string](func(items []int) {
		if items[0] == 0 {
			close(running)
			<-release
		}
		runs = append(runs, items)
	})
	var callers sync.WaitGroup
	callers.Go(func() { q.Do("slow", 0) })
	<-running
	for n := 1; n <= 3; n++ {
		callers.Go(func() { q.Do("slow", n) })
	}
	require.Eventually(t, func() bool {
		q.mu.Lock()
		defer q.mu.Unlock()
		next := q.lines["slow"].next
		return next != nil && len(next.items) == 3
	}, time.Minute, time.Millisecond)
	q.Do("other", 9)
	close(release)
	callers.Wait()

	require.Len(t, runs, 3)
	assert.Equal(t, [][]int{{9}, {0}}, runs[:2])
	assert.ElementsMatch(t, []int{1, 2, 3}, runs[2])
}

func TestEachItemRunsOnceBeforeItsCallerReturns(t *testing.T) {
	var atOnce atomic.Int32
	q := New[int](func(items []*int) {
		assert.EqualValues(t, 1, atOnce.Add(1))
		defer atOnce.Add(-1)
		for _, item := range items {
			*item++
		}
	})
	var callers sync.WaitGroup
	for range 32 {
		callers.Go(func() {
			for range 200 {
				var runs int
				q.Do(0, &runs)
				assert.Equal(t, 1, runs)
			}
		})
	}
	callers.Wait()
}
