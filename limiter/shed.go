package limiter

import "sync/atomic"

// Class is a request's priority under overload.
type Class int

// Reads and purchases share one pool, of which reads may enter only the first half.
// Each other class has a pool of its own, which no crowd can fill.
const (
	Read Class = iota
	Purchase
	// Cancel is a buyer's own cancel. It is apart from Settle so that buyers cannot crowd out payments.
	Cancel
	// Settle is a confirm, cancel or refund by the shop's back end.
	Settle
	Admin
	classCount
)

// minReserved keeps the reserved pools useful when the crowd's pool is set very small.
const minReserved = 256

// Shedder bounds the requests in flight, by class. It never queues.
type Shedder struct {
	limits   [classCount]int64
	inFlight [classCount]atomic.Int64
}

// NewShedder allows capacity reads and purchases at once, and a quarter as many of each other class.
// Zero means no limit.
func NewShedder(capacity int) *Shedder {
	s := &Shedder{}
	if capacity > 0 {
		crowd := int64(capacity)
		reserved := max(crowd/4, minReserved)
		s.limits = [classCount]int64{Read: (crowd + 1) / 2, Purchase: crowd, Cancel: reserved, Settle: reserved, Admin: reserved}
	}
	return s
}

// Enter reports whether there is room. If so, call Leave when the request ends.
func (s *Shedder) Enter(class Class) bool {
	pool, limit := s.pool(class), s.limits[class]
	for {
		count := pool.Load()
		if limit > 0 && count >= limit {
			return false
		}
		// Adding first and undoing would let refused reads take room from purchases.
		if pool.CompareAndSwap(count, count+1) {
			return true
		}
	}
}

// Leave ends a request that Enter admitted.
func (s *Shedder) Leave(class Class) {
	s.pool(class).Add(-1)
}

func (s *Shedder) pool(class Class) *atomic.Int64 {
	if class == Read {
		class = Purchase
	}
	return &s.inFlight[class]
}
