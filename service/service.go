// Package service holds the use cases, and the loops that carry a change from Redis through the
// log into the books.
package service

import (
	"context"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"

	"flashsale/internal/chain"
	"flashsale/mq"
	"flashsale/repo"
	"flashsale/stock"
)

// Log is mq.Kafka or mq.Embedded.
type Log interface {
	Append(ctx context.Context, lane int, message []byte) (offset int64, err error)
	Read(ctx context.Context, lane int, from int64) (records []chain.Record, end int64, err error)
	Tail(ctx context.Context, lane int, from int64) (records []chain.Record, end int64, err error)
	Bounds(ctx context.Context, lane int) (start, end int64, err error)
	Commit(ctx context.Context, offsets map[int]int64) error
}

// Roles is the work that a process does.
type Roles struct {
	API      bool `json:"api,omitempty"`
	Relay    bool `json:"relay,omitempty"`
	Consumer bool `json:"consumer,omitempty"`
}

// Config is a Service's settings.
type Config struct {
	Roles Roles
	// ApplyRate and RecoveryRate are events a second into the books, or 0 for no limit.
	ApplyRate, RecoveryRate int
	// AuditInterval is 0 for no periodic audit, and Webhooks nil for no webhooks.
	AuditInterval time.Duration
	Webhooks      Receiver
	Logger        *slog.Logger
}

// Service is safe for concurrent use. Run must be running while it is used.
type Service struct {
	config Config
	lanes  int
	stock  *stock.Store
	log    Log
	books  *repo.Books

	peers     peers
	readiness readiness
	// cursors is the books' cursors as last read, at most a second ago while MySQL answers.
	cursors atomic.Pointer[[]repo.Cursor]

	applyPace, recoveryPace *mq.Pacer
	reloads                 []*rate.Limiter
	// These share out the books' connections, so that no kind of work can take them all.
	applying, loading, querying, auditing, delivering slots
	// searching is fewer than querying, so that a replica that hangs leaves room for the reads that decide.
	searching slots

	rejected atomic.Int64
}

// New wires a Service.
func New(config Config, live *stock.Store, log Log, books *repo.Books) *Service {
	s := &Service{
		config: config, lanes: live.Lanes, stock: live, log: log, books: books,
		applyPace: mq.NewPacer(config.ApplyRate), recoveryPace: mq.NewPacer(config.RecoveryRate), reloads: newReloadLimits(live.Lanes),
		applying: make(slots, 6), loading: make(slots, 4), querying: make(slots, 8), auditing: make(slots, 1), delivering: make(slots, 2),
		searching: make(slots, 6),
	}
	s.peers.init(live.Process(), note{Roles: config.Roles, Books: books.ID(), Webhooks: config.Webhooks != nil})
	return s
}

// Run does the background work of the process's roles until ctx ends.
func (s *Service) Run(ctx context.Context) {
	var running sync.WaitGroup
	start := func(loop func(context.Context)) { running.Go(func() { loop(ctx) }) }

	// The first roll call comes first, so that a newcomer does not take all lanes for its own.
	_ = s.callRoll(ctx)
	start(s.stock.Run)
	start(s.every(tick, "the roll call", s.callRoll))
	start(s.every(time.Second, "reading the books' cursors", s.watchBooks))
	if s.config.Roles.Relay || s.config.Roles.Consumer {
		start(s.every(time.Second, "reaching the log", s.watchLog))
	}
	if s.config.Roles.Relay {
		start(s.every(time.Second, "purging closed items", s.tidy))
	}
	if s.config.Roles.Consumer {
		start(s.every(time.Second, "committing offsets", (&offsetCommitter{Service: s}).pass))
	}
	if s.config.Roles.Consumer && s.config.AuditInterval > 0 {
		start(s.auditPeriodically)
	}
	for lane := range s.lanes {
		if s.config.Roles.Relay {
			start((&relay{Service: s, lane: lane}).run)
		}
		if s.config.Roles.Consumer {
			start((&consumer{Service: s, lane: lane}).run)
		}
		if s.config.Roles.Consumer && s.config.Webhooks != nil {
			start((&deliverer{Service: s, lane: lane}).run)
		}
	}
	running.Wait()
	s.leave(ctx)
}

func (s *Service) watchBooks(ctx context.Context) error {
	cursors, err := s.books.Cursors(ctx, s.lanes)
	if err == nil {
		s.cursors.Store(&cursors)
	}
	return s.peers.setAway(&s.peers.own.BooksAway, err)
}

// watchLog goes on asking when the process has no lanes, so that it gets them back.
func (s *Service) watchLog(ctx context.Context) error {
	_, _, err := s.log.Bounds(ctx, 0)
	return s.peers.setAway(&s.peers.own.LogAway, err)
}

// watched returns a lane's cursor as last read, which is zero before the first time.
func (s *Service) watched(lane int) repo.Cursor {
	if cursors := s.cursors.Load(); cursors != nil {
		return (*cursors)[lane]
	}
	return repo.Cursor{}
}

func (s *Service) tidy(ctx context.Context) error {
	for lane := range s.lanes {
		if s.peers.relays(lane) {
			if err := s.stock.Tidy(ctx, lane, s.watched(lane).Seq); err != nil {
				return err
			}
		}
	}
	return nil
}
