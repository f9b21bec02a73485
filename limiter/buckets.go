package limiter

import (
	"sync"
	"time"

	"golang.org/x/time/rate"
)

const (
	bucketSets    = 1 << 13
	bucketsPerSet = 4
	// maxDebtBursts bounds how far other instances' spending can overdraw a bucket.
	maxDebtBursts = 8
)

// buckets is a fixed table of token buckets, keyed by a seeded 64-bit hash.
//
// Keys never share a bucket, so nobody is refused for another's requests. A new key replaces
// the bucket of its set that is soonest full: forgetting a full bucket changes nothing, and a
// flood of one-time keys cannot wash out a key that is over its limit.
// Unlike a general cache, the table allocates nothing for a new key.
type buckets struct {
	policy policy
	epoch  time.Time
	sets   [bucketSets]bucketSet
}

type bucketSet struct {
	mu   sync.Mutex
	keys [bucketsPerSet]uint64
	// fullAt counts from the table's epoch.
	fullAt [bucketsPerSet]time.Duration
	// firstWithheld marks a bucket whose first token the other instances have not heard of.
	firstWithheld [bucketsPerSet]bool
	tokens        [bucketsPerSet]rate.Limiter
}

// newBuckets returns nil for a policy without a limit.
func newBuckets(p policy) *buckets {
	if p.rate <= 0 {
		return nil
	}
	return &buckets{policy: p, epoch: time.Now()}
}

// take spends one of key's tokens, and returns how many tokens to report to other instances.
// A key's first token is reported only with its second, so a crowd of one-time buyers costs Redis nothing.
func (b *buckets) take(key uint64, now time.Time) (decision Decision, report int) {
	set := &b.sets[key%bucketSets]
	set.mu.Lock()
	defer set.mu.Unlock()

	slot, isNew := set.find(key, b.policy)
	decision = b.policy.take(&set.tokens[slot], now)
	if !decision.Allowed {
		return decision, 0
	}
	b.postponeFull(set, slot, 1, now)
	switch {
	case isNew:
		report = 0
	case set.firstWithheld[slot]:
		report = 2
	default:
		report = 1
	}
	set.firstWithheld[slot] = isNew
	return decision, report
}

// charge spends tokens that key used at another instance, even if that overdraws its bucket.
func (b *buckets) charge(key uint64, tokens int, now time.Time) {
	set := &b.sets[key%bucketSets]
	set.mu.Lock()
	defer set.mu.Unlock()

	slot, _ := set.find(key, b.policy)
	bucket, burst := &set.tokens[slot], b.policy.burst
	for tokens > 0 && bucket.TokensAt(now) > -maxDebtBursts*float64(burst) {
		part := min(tokens, burst) // ReserveN ignores more than a burst at once.
		bucket.ReserveN(now, part)
		b.postponeFull(set, slot, part, now)
		tokens -= part
	}
}

func (b *buckets) postponeFull(set *bucketSet, slot, spent int, now time.Time) {
	set.fullAt[slot] = max(set.fullAt[slot], now.Sub(b.epoch)) + b.policy.refillTime(float64(spent))
}

// find returns key's slot, giving it a full bucket if it had none.
func (s *bucketSet) find(key uint64, p policy) (slot int, isNew bool) {
	for i, candidate := range s.keys {
		if candidate == key {
			return i, false
		}
		if s.fullAt[i] < s.fullAt[slot] {
			slot = i
		}
	}
	s.keys[slot], s.fullAt[slot], s.firstWithheld[slot] = key, 0, false
	s.tokens[slot] = *rate.NewLimiter(p.rate, p.burst)
	return slot, true
}
