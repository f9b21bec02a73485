package stock

import (
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"flashsale/internal/sale"
)

func TestAnswerWaitsForItsHashNotItsNumber(t *testing.T) {
	onBothPaths(t, func(t *testing.T, where place, path Path) {
		first, second := selling(t, where, path, 1), newRig(t, where, path)
		first.AckTimeout = 500 * time.Millisecond
		snapshot := first.dump()
		ann := first.start(buy("hat", "ann"))
		lost := first.outbox().Entries

		// A replica that never saw Ann's purchase takes over, and gives its number to Bob's.
		first.restore(snapshot)
		second.do(buy("hat", "bob"))
		logged := second.logAll()
		require.Equal(t, lost[0].Seq, logged[0].Seq)
		first.Logged(0, logged)

		got := ann()[0]
		assert.Equal(t, Created, got.Outcome)
		assert.False(t, got.Logged)
	})
}

func TestEveryVerdictWaitsForTheLog(t *testing.T) {
	onBothPaths(t, func(t *testing.T, where place, path Path) {
		r := selling(t, where, path, 1)
		order := r.order(buy("hat", "ann"))
		restingOnIt := map[Outcome]request{Replayed: buy("hat", "ann"), Outcome(sale.SoldOut): buy("hat", "bob"), Done: onOrder(order.ID, ReadOrder())}
		for _, logged := range []bool{false, true} {
			for outcome, ask := range restingOnIt {
				verdict := r.do(ask)
				assert.Equal(t, outcome, verdict.Outcome)
				assert.Equal(t, logged, verdict.Logged, outcome)
			}
			r.logAll()
		}
	})
}

func TestAnswerNeedsNoAnnouncement(t *testing.T) {
	onBothPaths(t, func(t *testing.T, where place, path Path) {
		r := selling(t, where, path, 1)
		r.AckTimeout = time.Minute
		ann := r.start(buy("hat", "ann"))
		newRig(t, where, path).logAll() // Nobody listens to its announcement.
		assert.True(t, ann()[0].Logged)
	})
}

func TestAnnouncementMayOvertakeTheReply(t *testing.T) {
	onBothPaths(t, func(t *testing.T, where place, path Path) {
		r, relay := selling(t, where, path, 1), newRig(t, where, path)
		r.client.AddHook(interceptor(func(_ []redis.Cmder, send func() error) error {
			defer func() { r.Logged(0, relay.logAll()) }()
			return send()
		}))
		assert.True(t, r.do(buy("hat", "ann")).Logged, "the wait is over before the first poll")
	})
}

func TestLaneIsCurrentForOneSecondAfterItsCheck(t *testing.T) {
	onBothPaths(t, func(t *testing.T, where place, path Path) {
		r := selling(t, where, path, 0)
		setClock := r.takeClock(saleStart)
		r.mark(after(r.outbox(), 0))
		for age, current := range map[int64]bool{0: true, 1000: true, 1001: false, -1001: false} {
			setClock(saleStart + age)
			assert.Equal(t, current, r.do(buy("hat", "ann")).Current, "%d ms after the check", age)
		}
	})
}
