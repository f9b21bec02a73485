package stock

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestLaneRestsOnlyAfterASlowCallThatMetAnother(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var c contention
		lasting := func(d time.Duration) func() { return func() { time.Sleep(d) } }

		assert.Zero(t, c.restAfter(lasting(time.Second)), "alone")
		c.restAfter(func() {
			assert.Zero(t, c.restAfter(lasting(minRest/2)), "quick")
			assert.Equal(t, 3*time.Millisecond, c.restAfter(lasting(3*time.Millisecond)))
			assert.Equal(t, maxRest, c.restAfter(lasting(time.Second)), "bounded")
		})
		assert.Zero(t, c.restAfter(lasting(time.Second)), "alone again")

		second := make(chan time.Duration)
		time.AfterFunc(time.Millisecond, func() { second <- c.restAfter(lasting(4 * time.Millisecond)) })
		assert.Equal(t, 3*time.Millisecond, c.restAfter(lasting(3*time.Millisecond)), "joined before its end")
		assert.Equal(t, 4*time.Millisecond, <-second, "left alone before its end")
	})
}
