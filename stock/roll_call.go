package stock

import "context"

// Process names this process among those that share the Redis.
func (s *Store) Process() string { return s.process }

// RollCall posts this process's note, and returns those of all processes, by name.
func (s *Store) RollCall(ctx context.Context, note string) (map[string]string, error) {
	// A cluster's client would try a silent primary again and again.
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	pipe := s.client.Pipeline()
	pipe.HSet(ctx, s.processesKey(), s.process, note)
	all := pipe.HGetAll(ctx, s.processesKey())
	_, err := pipe.Exec(ctx)
	return all.Val(), err
}

// Forget removes the notes of processes that are gone.
func (s *Store) Forget(ctx context.Context, processes ...string) error {
	return s.client.HDel(ctx, s.processesKey(), processes...).Err()
}

func (s *Store) processesKey() string { return s.Namespace + ":processes:" + format }

// SetCompany tells the store which announcements it can spare: all, when this process is alone,
// and the wake-ups of the lanes that it relays itself. Being wrong costs time, never safety.
func (s *Store) SetCompany(alone bool, relays func(lane int) bool) {
	s.alone.Store(alone)
	for number, l := range s.lanes {
		l.relayedHere.Store(relays(number))
	}
}
