package stock

import (
	"slices"
	"sync"

	"flashsale/internal/chain"
)

// handover gives this process's newest entries straight to its own relay, which is spared reading
// them back. They are in the outbox too, so dropping any costs only that read.
type handover struct {
	mu sync.Mutex
	// entries continue one another, and fit one message.
	entries []chain.Entry
	bytes   int
}

func (h *handover) add(text string) {
	entry, err := chain.ParseEntry(text)
	h.mu.Lock()
	defer h.mu.Unlock()
	h.bytes += len(text) + 2
	if n := len(h.entries); err != nil || n == 0 || n == maxMessageEntries || h.bytes > chain.MaxMessageBytes || h.entries[n-1].Hash != entry.Prev {
		h.entries, h.bytes = nil, len(text)+2
	}
	if err == nil {
		h.entries = append(h.entries, entry)
	}
}

// HandedOver takes the entries that this process has proposed after head. If it returns none,
// Mark may still find some.
func (s *Store) HandedOver(lane int, head chain.Head) []chain.Entry {
	h := &s.lanes[lane].handover
	h.mu.Lock()
	defer h.mu.Unlock()
	entries := h.entries
	h.entries = nil
	if first := slices.IndexFunc(entries, func(e chain.Entry) bool { return e.Prev == head.Hash }); first >= 0 {
		return entries[first:]
	}
	return nil
}

// MarkCanWait reports whether a relay that has logged so much since its last Mark may log more
// first: no other process waits for the announcement, and the outbox is far from full.
func (s *Store) MarkCanWait(entries, bytes int) bool {
	return s.alone.Load() && entries < maxMessageEntries/2 && int64(bytes) < min(s.OutboxBytes/16, 128<<10)
}
