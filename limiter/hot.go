package limiter

import (
	"cmp"
	"slices"
	"strings"
	"sync"
	"time"
)

const hotCounters = 256

// HotItem is an item and a lower bound on its requests a second.
type HotItem struct {
	ID   string
	Rate float64
}

// HotItems finds the most requested items in fixed memory, by the Misra-Gries method:
// a count falls short by at most 1/257 of the window's requests, and is never too high.
type HotItems struct {
	minRate float64

	mu     sync.Mutex
	counts map[string]int
	since  time.Time
	hot    []HotItem
}

// NewHotItems counts an item as hot from minRate requests a second. Its first window starts at now.
func NewHotItems(minRate float64, now time.Time) *HotItems {
	return &HotItems{minRate: minRate, counts: make(map[string]int, hotCounters), since: now}
}

// Count notes one request for item.
func (h *HotItems) Count(item string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if len(h.counts) < hotCounters || h.counts[item] > 0 {
		h.counts[item]++
		return
	}
	for other := range h.counts {
		if h.counts[other]--; h.counts[other] == 0 {
			delete(h.counts, other)
		}
	}
}

// EndWindow replaces the list with the items that were hot since the last call.
func (h *HotItems) EndWindow(now time.Time) {
	h.mu.Lock()
	defer h.mu.Unlock()
	seconds := now.Sub(h.since).Seconds()
	if seconds <= 0 {
		return
	}
	var hot []HotItem
	for item, count := range h.counts {
		if perSecond := float64(count) / seconds; perSecond >= h.minRate {
			hot = append(hot, HotItem{ID: item, Rate: perSecond})
		}
	}
	slices.SortFunc(hot, func(a, b HotItem) int {
		return cmp.Or(cmp.Compare(b.Rate, a.Rate), strings.Compare(a.ID, b.ID))
	})
	clear(h.counts)
	h.hot, h.since = hot, now
}

// List returns the last window's hot items, hottest first. The caller must not change it.
func (h *HotItems) List() []HotItem {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.hot
}
