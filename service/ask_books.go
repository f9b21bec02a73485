package service

import (
	"context"
	"time"
)

// askBooks runs a request's query, or refuses soon when many already run.
func (s *Service) askBooks(ctx context.Context, query func() error) error {
	return s.querying.doSoon(ctx, query)
}

// searchBooks is askBooks for a query that a replica may answer.
func (s *Service) searchBooks(ctx context.Context, query func() error) error {
	return s.searching.doSoon(ctx, func() error { return s.askBooks(ctx, query) })
}

// doSoon refuses where no slot comes free within a second.
func (s slots) doSoon(ctx context.Context, query func() error) error {
	waiting, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	ran := false
	err := s.do(waiting, func() error {
		ran = true
		return query()
	})
	if !ran {
		return errBusy
	}
	return err
}

// askLevelBooks repeats a query, which returns the entry that the books were at, until they have reached seq.
func (s *Service) askLevelBooks(ctx context.Context, seq int64, query func() (int64, error)) error {
	for deadline := time.Now().Add(s.stock.AckTimeout); ; {
		var reached int64
		err := s.askBooks(ctx, func() (err error) {
			reached, err = query()
			return err
		})
		if err != nil || reached >= seq {
			return err
		}
		if time.Now().After(deadline) || !pause(ctx, tick) {
			return errBooksLag
		}
	}
}
