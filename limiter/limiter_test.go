package limiter

import (
	"net/netip"
	"runtime"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// stopped returns a limiter whose clock moves only when the test says so.
func stopped(config Config) (l *Limiter, advance func(time.Duration)) {
	l = New(config)
	now := time.Now()
	l.now = func() time.Time { return now }
	return l, func(d time.Duration) { now = now.Add(d) }
}

func allowedOf(attempts int, allow func() Decision) (allowed int) {
	for range attempts {
		if allow().Allowed {
			allowed++
		}
	}
	return allowed
}

func TestEachBucketHoldsASecondAndRefills(t *testing.T) {
	l, advance := stopped(Config{Global: 4, Item: 4, Address: 4, User: 4})
	for policy, allow := range map[string]func() Decision{
		"global":  l.AllowGlobal,
		"item":    func() Decision { return l.AllowItem("x") },
		"user":    func() Decision { return l.AllowUser("x") },
		"address": func() Decision { return l.AllowAddress(netip.MustParseAddr("192.0.2.1")) },
	} {
		assert.Equal(t, 4, allowedOf(10, allow), policy)
		assert.Equal(t, Decision{RetryAfter: 250 * time.Millisecond, Policy: policy, Quota: 4, Window: time.Second}, allow())
		advance(500 * time.Millisecond)
		assert.Equal(t, 2, allowedOf(10, allow), policy)
	}
}

func TestReadsLeaveTokensToPurchasesAndPurchasesToCancels(t *testing.T) {
	l, _ := stopped(Config{Global: 10, User: 3})
	assert.Equal(t, 5, allowedOf(20, l.AllowGlobalRead))
	assert.Equal(t, 5, allowedOf(20, l.AllowGlobal))
	assert.Equal(t, 600*time.Millisecond, l.AllowGlobalRead().RetryAfter)

	assert.Equal(t, 3, allowedOf(20, func() Decision { return l.AllowUser("ann") }))
	assert.Equal(t, 3, allowedOf(20, func() Decision { return l.AllowCancel("ann") }))
}

func TestARateBelowOneStillAllowsOne(t *testing.T) {
	l, _ := stopped(Config{User: 0.1})
	assert.True(t, l.AllowUser("ann").Allowed)
	assert.Equal(t, Decision{RetryAfter: 10 * time.Second, Policy: "user", Quota: 1, Window: 10 * time.Second}, l.AllowUser("ann"))
}

func TestZeroMeansNoLimit(t *testing.T) {
	l, address := New(Config{}), netip.MustParseAddr("192.0.2.1")
	for range 1000 {
		require.True(t, l.AllowGlobal().Allowed && l.AllowItem("x").Allowed && l.AllowUser("x").Allowed)
		require.True(t, l.AllowAddress(address).Allowed && l.EnterAddress(address).Allowed)
	}
	assert.False(t, l.LimitsAddresses())
}

func TestAddressesAreGrouped(t *testing.T) {
	for _, pair := range []struct {
		first, second string
		shared        bool
	}{
		{"2001:db8:0:1::1", "2001:db8:0:1:ffff::2", true},
		{"2001:db8:0:1::1", "2001:db8:0:2::1", false},
		{"192.0.2.1", "::ffff:192.0.2.1", true},
		{"::ffff:192.0.2.1", "::ffff:192.0.2.2", false},
	} {
		l, _ := stopped(Config{Address: 1})
		require.True(t, l.AllowAddress(netip.MustParseAddr(pair.first)).Allowed)
		assert.Equal(t, pair.shared, !l.AllowAddress(netip.MustParseAddr(pair.second)).Allowed, pair)
	}
}

func TestParallelRequestsGetExactlyTheBurst(t *testing.T) {
	l, _ := stopped(Config{User: 100})
	var allowed atomic.Int64
	var clients sync.WaitGroup
	for range 8 {
		clients.Go(func() { allowed.Add(int64(allowedOf(100, func() Decision { return l.AllowUser("ann") }))) })
	}
	clients.Wait()
	assert.EqualValues(t, 100, allowed.Load())
}

func heapBytes() int64 {
	runtime.GC()
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

func TestAFloodOfKeysRefusesNobodyFreesNoBotAndTakesNoMemory(t *testing.T) {
	keys := 10_000_000
	if testing.Short() || underRace {
		keys = 300_000
	}
	const perSecond = 100_000
	l, advance := stopped(Config{User: 5})
	before := heapBytes()

	var refused, botAllowed int
	for i := range keys {
		advance(time.Second / perSecond)
		if !l.AllowUser(strconv.Itoa(i)).Allowed {
			refused++
		}
		if i%1000 == 0 && l.AllowUser("bot").Allowed {
			botAllowed++
		}
	}

	assert.Zero(t, refused)
	assert.InDelta(t, 5+5*keys/perSecond, botAllowed, 3)
	assert.Less(t, heapBytes()-before, int64(1<<20))
	runtime.KeepAlive(l)
}

func TestConcurrentRequestsPerAddress(t *testing.T) {
	l := New(Config{ConcurrentPerAddress: 2})
	busy, other := netip.MustParseAddr("192.0.2.1"), netip.MustParseAddr("192.0.2.2")

	assert.Equal(t, 2, allowedOf(5, func() Decision { return l.EnterAddress(busy) }))
	assert.True(t, l.EnterAddress(other).Allowed)
	l.LeaveAddress(busy)
	assert.Equal(t, 1, allowedOf(5, func() Decision { return l.EnterAddress(busy) }))

	for _, address := range []netip.Addr{busy, busy, other} {
		l.LeaveAddress(address)
	}
	for i := range l.inFlight.shards {
		assert.Empty(t, l.inFlight.shards[i].counts)
	}
}

func TestSheddingDropsReadsThenPurchasesAndSparesTheRest(t *testing.T) {
	s := NewShedder(10)
	admitted := func(class Class) int {
		return allowedOf(1000, func() Decision { return Decision{Allowed: s.Enter(class)} })
	}

	assert.Equal(t, 5, admitted(Read))
	assert.Equal(t, 5, admitted(Purchase))
	for _, class := range []Class{Cancel, Settle, Admin} {
		assert.Equal(t, minReserved, admitted(class))
	}
	s.Leave(Read)
	assert.Zero(t, admitted(Read))
	assert.Equal(t, 1, admitted(Purchase))

	s = NewShedder(0)
	assert.Equal(t, 1000, admitted(Read))
}

func BenchmarkNewBuyer(b *testing.B) {
	users := make([]string, 1<<20)
	for i := range users {
		users[i] = "buyer-" + strconv.Itoa(i)
	}
	for name, config := range map[string]Config{
		"user limit":  {User: 200},
		"every limit": {Global: 1e9, Item: 1e9, Address: 1e9, User: 200, ConcurrentPerAddress: 1000},
	} {
		b.Run(name, func(b *testing.B) {
			l, shedder := New(config), NewShedder(1000)
			address := netip.MustParseAddr("192.0.2.1")
			b.ReportAllocs()
			for i := 0; b.Loop(); i++ {
				l.AllowAddress(address)
				l.EnterAddress(address)
				l.AllowUser(users[i%len(users)])
				l.AllowItem("phone")
				l.AllowGlobal()
				shedder.Enter(Purchase)
				shedder.Leave(Purchase)
				l.LeaveAddress(address)
			}
		})
	}
}
