// Package limiter decides who gets in: token buckets, caps on concurrent requests,
// shedding by priority and proof-of-work challenges.
// Its memory is fixed, however many users, addresses or items it sees.
package limiter

import (
	"hash/maphash"
	"math"
	"net/netip"
	"time"

	"golang.org/x/time/rate"
)

// Config holds the limits. Rates are requests a second, and zero means no limit.
// A bucket holds one second's worth of tokens, and at least one.
type Config struct {
	Global  float64
	Item    float64
	Address float64
	User    float64
	// ConcurrentPerAddress caps the requests in flight from one address.
	ConcurrentPerAddress int
}

// Decision is a bucket's answer. All but Allowed is set only on a refusal.
type Decision struct {
	Allowed bool
	// RetryAfter is the time until the bucket has a token again.
	RetryAfter time.Duration
	// Policy names the limit: "global", "item", "address" or "user".
	Policy string
	// Quota requests are allowed in each Window.
	Quota  int
	Window time.Duration
}

// Limiter applies a Config. It is safe for concurrent use.
type Limiter struct {
	global       *rate.Limiter
	globalPolicy policy
	items        *buckets
	addresses    *buckets
	users        *buckets
	inFlight     *addressCounts
	unshared     spending
	seed         maphash.Seed
	now          func() time.Time
}

// New returns a limiter whose buckets are all full.
func New(config Config) *Limiter {
	l := &Limiter{
		items:     newBuckets(newPolicy("item", config.Item)),
		addresses: newBuckets(newPolicy("address", config.Address)),
		users:     newBuckets(newPolicy("user", config.User)),
		inFlight:  newAddressCounts(config.ConcurrentPerAddress),
		seed:      maphash.MakeSeed(),
		now:       time.Now,
	}
	if config.Global > 0 {
		l.globalPolicy = newPolicy("global", config.Global)
		l.global = rate.NewLimiter(l.globalPolicy.rate, l.globalPolicy.burst)
	}
	return l
}

// AllowGlobal takes a token from the bucket that all requests share.
func (l *Limiter) AllowGlobal() Decision {
	if l.global == nil {
		return Decision{Allowed: true}
	}
	return l.globalPolicy.take(l.global, l.now())
}

// AllowGlobalRead is AllowGlobal for a read. It leaves half of the bucket to purchases,
// so that a storm of refreshes cannot starve them.
func (l *Limiter) AllowGlobalRead() Decision {
	if l.global == nil {
		return Decision{Allowed: true}
	}
	now, reserved := l.now(), l.globalPolicy.burst/2
	if spare := l.global.TokensAt(now) - float64(reserved); spare < 1 {
		return l.globalPolicy.refusal(spare)
	}
	return l.globalPolicy.take(l.global, now)
}

// AllowItem takes a token from the item's bucket.
func (l *Limiter) AllowItem(item string) Decision {
	if l.items == nil {
		return Decision{Allowed: true}
	}
	decision, _ := l.items.take(l.stringKey(item), l.now())
	return decision
}

// AllowAddress takes a token from the address's bucket. An IPv6 /64 counts as one address.
func (l *Limiter) AllowAddress(address netip.Addr) Decision {
	if l.addresses == nil {
		return Decision{Allowed: true}
	}
	decision, _ := l.addresses.take(l.addressKey(address), l.now())
	return decision
}

// AllowUser takes a token from the user's bucket.
func (l *Limiter) AllowUser(user string) Decision {
	if l.users == nil {
		return Decision{Allowed: true}
	}
	decision, report := l.users.take(l.stringKey(user), l.now())
	if report > 0 {
		l.unshared.add(user, report)
	}
	return decision
}

// AllowCancel takes a token from a second bucket of the user's, which buying and reading do not drain.
func (l *Limiter) AllowCancel(user string) Decision {
	return l.AllowUser(user + "\ncancel") // No user id has a line break.
}

// LimitsAddresses reports whether any limit needs the client's address.
func (l *Limiter) LimitsAddresses() bool {
	return l.addresses != nil || l.inFlight != nil
}

func (l *Limiter) stringKey(id string) uint64 {
	return maphash.String(l.seed, id)
}

// addressKey groups IPv6 by /64, since one subscriber commonly holds a whole one.
func (l *Limiter) addressKey(address netip.Addr) uint64 {
	bytes := address.As16()
	if address.Unmap().Is4() {
		return maphash.Bytes(l.seed, bytes[12:])
	}
	return maphash.Bytes(l.seed, bytes[:8])
}

// policy is the size and refill rate of one kind of bucket.
type policy struct {
	name  string
	rate  rate.Limit
	burst int
}

func newPolicy(name string, perSecond float64) policy {
	return policy{name: name, rate: rate.Limit(perSecond), burst: int(min(math.Ceil(perSecond), math.MaxInt32))}
}

func (p policy) take(bucket *rate.Limiter, now time.Time) Decision {
	if bucket.AllowN(now, 1) {
		return Decision{Allowed: true}
	}
	return p.refusal(bucket.TokensAt(now))
}

func (p policy) refusal(tokens float64) Decision {
	return Decision{
		RetryAfter: p.refillTime(1 - tokens),
		Policy:     p.name,
		Quota:      p.burst,
		Window:     p.refillTime(float64(p.burst)),
	}
}

func (p policy) refillTime(tokens float64) time.Duration {
	return time.Duration(tokens / float64(p.rate) * float64(time.Second))
}
