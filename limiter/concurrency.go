package limiter

import (
	"net/netip"
	"sync"
	"time"
)

const addressShards = 64

// addressCounts holds an entry only while its address has a request in flight.
type addressCounts struct {
	limit  int
	shards [addressShards]struct {
		mu     sync.Mutex
		counts map[uint64]int
	}
}

func newAddressCounts(limit int) *addressCounts {
	if limit <= 0 {
		return nil
	}
	a := &addressCounts{limit: limit}
	for i := range a.shards {
		a.shards[i].counts = map[uint64]int{}
	}
	return a
}

// EnterAddress counts a request in flight. If it is allowed, call LeaveAddress when it ends.
// A refusal has no Window, since its Quota is of concurrent requests.
func (l *Limiter) EnterAddress(address netip.Addr) Decision {
	if l.inFlight == nil || l.inFlight.add(l.addressKey(address), 1) {
		return Decision{Allowed: true}
	}
	return Decision{RetryAfter: time.Second, Policy: "concurrency", Quota: l.inFlight.limit}
}

// LeaveAddress ends a request that EnterAddress allowed.
func (l *Limiter) LeaveAddress(address netip.Addr) {
	if l.inFlight != nil {
		l.inFlight.add(l.addressKey(address), -1)
	}
}

func (a *addressCounts) add(key uint64, delta int) bool {
	shard := &a.shards[key%addressShards]
	shard.mu.Lock()
	defer shard.mu.Unlock()

	switch count := shard.counts[key] + delta; {
	case count > a.limit:
		return false
	case count <= 0:
		delete(shard.counts, key)
	default:
		shard.counts[key] = count
	}
	return true
}
