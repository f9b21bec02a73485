package mq

import (
	"context"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestPacerHoldsAllLanesTogetherToItsRate(t *testing.T) {
	for _, rate := range []int{1, 7, 5000, 100_000} {
		synctest.Test(t, func(t *testing.T) {
			pacer := NewPacer(rate)
			time.Sleep(time.Hour) // A quiet spell earns no burst beyond one step.
			started := time.Now()
			var lanes sync.WaitGroup
			for range 4 {
				lanes.Go(func() { assert.NoError(t, pacer.Wait(t.Context(), 5*rate)) })
			}
			lanes.Wait()
			assert.InDelta(t, 20-float64(pacer.Step())/float64(rate), time.Since(started).Seconds(), 0.001)
			assert.LessOrEqual(t, pacer.Step(), max(rate/10, 1))
		})
	}
}

func TestPacerWithoutARateNeverWaits(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		started := time.Now()
		assert.NoError(t, NewPacer(0).Wait(t.Context(), 1_000_000))
		assert.Zero(t, time.Since(started))
	})
}

func TestPacerStopsWaitingWhenCancelled(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithCancel(t.Context())
		time.AfterFunc(1500*time.Millisecond, cancel)
		assert.ErrorIs(t, NewPacer(1).Wait(ctx, 500), context.Canceled)
	})
}
