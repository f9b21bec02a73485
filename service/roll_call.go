package service

import (
	"context"
	"slices"
	"time"
)

func (s *Service) callRoll(ctx context.Context) error {
	notes, err := s.stock.RollCall(ctx, s.peers.ownNote())
	if err != nil {
		notes = nil
	}
	relayed, consumed := s.share()
	gone, alone := s.peers.hear(notes)
	// In a cluster, the roll call can be away while other processes still sell.
	s.stock.SetCompany(alone && err == nil, s.peers.relays)
	if relays, consumes := s.share(); !slices.Equal(relays, relayed) || !slices.Equal(consumes, consumed) {
		s.config.Logger.InfoContext(ctx, "taking a share of the lanes", "relays", relays, "consumes", consumes)
	}
	if err == nil && len(gone) > 0 {
		return s.stock.Forget(ctx, gone...)
	}
	return err
}

func (s *Service) share() (relays, consumes []int) {
	for lane := range s.lanes {
		if s.peers.owns(&s.peers.relayers, lane) {
			relays = append(relays, lane)
		}
		if s.peers.consumes(lane) {
			consumes = append(consumes, lane)
		}
	}
	return relays, consumes
}

// HandOver has the other relays, if there are any, take this process's lanes while it still runs,
// so that no purchase waits for the change.
func (s *Service) HandOver() {
	s.peers.mu.Lock()
	needed := s.config.Roles.Relay && slices.ContainsFunc(s.peers.relayers, func(name string) bool { return name != s.peers.self })
	s.peers.own.Leaving = needed
	s.peers.mu.Unlock()
	if needed {
		time.Sleep((overlapCalls + 1) * tick)
	}
}

// leave gives up this process's lanes at once. Should it fail, the timeout does the same.
func (s *Service) leave(ctx context.Context) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), tick)
	defer cancel()
	_, _ = s.stock.RollCall(ctx, "{}")
}
