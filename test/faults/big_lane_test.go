package faults

import (
	"fmt"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"flashsale/internal/sale"
)

func TestABigLaneIsRebuiltWhileTheOthersSell(t *testing.T) {
	count, large := 2500, os.Getenv("FLASHSALE_TEST_LARGE") != ""
	if large {
		count = 100_000
	} else {
		t.Parallel()
	}
	s, redis := withOwnRedis(t)
	at := s.serve("--ack-timeout", "10s", "--apply-rate", "0")
	item, names := s.load(at, 0, int64(count)+1), buyers("buyer", count)
	orders := s.buyAtOnce(at.patient, item, names)
	s.awaitValue(1, "SELECT stock FROM items WHERE id = ?", item)

	rebuilt := make(chan struct{})
	var others errgroup.Group
	var slowest [lanes]time.Duration
	for lane := 1; lane < lanes; lane++ {
		other := s.load(at, lane, 1e6)
		others.Go(func() error {
			for n := 0; ; n++ {
				asked := time.Now()
				if _, err := s.tryBuy(at.once, other, fmt.Sprint("buyer-", n)); err != nil {
					return err
				}
				slowest[lane] = max(slowest[lane], time.Since(asked))
				select {
				case <-rebuilt:
					return nil
				case <-time.After(10 * time.Millisecond):
				}
			}
		})
	}
	redis.do("DEL", redis.keyOf(0, "meta"))
	lost := time.Now()
	s.await("the lane sells", func() error {
		_, err := s.tryBuy(at.once, item, "last")
		return err
	})
	took := time.Since(lost)
	close(rebuilt)
	require.NoError(t, others.Wait(), "another lane stopped")
	t.Logf("a lane with %d orders sold again after %v; the slowest purchase in another took %v", count, took, slices.Max(slowest[:]))
	if large {
		assert.Less(t, took, 10*time.Second)
	}

	assert.Equal(t, orders[:100], s.buyAtOnce(at.patient, item, names[:100]))
	s.awaitRefusal(at, item, "late", sale.SoldOut)
	s.awaitCleanAudit(at)
}
