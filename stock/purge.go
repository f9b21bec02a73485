package stock

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"
)

const (
	// wholeSuffix follows the seq of a closed item of which the purge has removed nothing yet.
	wholeSuffix = "w"
	scanCount   = 1000
	// A call is never this late, so the number that would shut it out is no longer needed.
	callerLifetime = 24 * time.Hour
)

var errPurgeOvertaken = errors.New("a closed item changed during its purge")

// Tidy removes the records of closed items that the books, now at booksSeq, have whole, and the
// call numbers of processes long gone.
func (s *Store) Tidy(ctx context.Context, number int, booksSeq int64) (err error) {
	l := s.lanes[number]
	pipe := s.client.Pipeline()
	meta, closing := pipe.HGetAll(ctx, l.keys.meta), pipe.HGetAll(ctx, l.keys.closing)
	if _, err := pipe.Exec(ctx); err != nil || meta.Val()["state"] != "open" || meta.Val()["format"] != format {
		return err
	}
	for field, value := range meta.Val() {
		if strings.HasPrefix(field, callerPrefix) && time.Since(time.UnixMicro(integer(value))) > callerLifetime {
			err = errors.Join(err, s.client.HDel(ctx, l.keys.meta, field).Err())
		}
	}

	p := purge{lane: l, token: meta.Val()["token"], items: map[string]string{}}
	for id, value := range closing.Val() {
		seq := strings.TrimSuffix(value, wholeSuffix)
		if id != "" && integer(seq) <= booksSeq {
			p.items[id], p.through = seq, max(p.through, integer(seq))
		}
	}
	if len(p.items) == 0 {
		return err
	}
	if purgeErr := p.run(ctx); !errors.Is(purgeErr, errPurgeOvertaken) && !errors.Is(purgeErr, redis.TxFailedErr) {
		err = errors.Join(err, purgeErr)
	}
	return err
}

type purge struct {
	lane  *lane
	token string
	// items maps each item to the entry that last changed it.
	items   map[string]string
	through int64
}

func (p *purge) run(ctx context.Context) error {
	k := &p.lane.keys
	// From here on, readers go to the books, and copies older than this are refused.
	err := p.guarded(ctx, func(pipe redis.Pipeliner, purged int64) {
		pipe.HSet(ctx, k.closing, p.items)
		pipe.HSet(ctx, k.meta, "purged", max(purged, p.through))
	})
	for _, key := range []string{k.orders, k.buyers, k.requests} {
		if err == nil {
			err = p.sweep(ctx, key)
		}
	}
	if err != nil {
		return err
	}
	return p.guarded(ctx, func(pipe redis.Pipeliner, _ int64) {
		for id := range p.items {
			pipe.HDel(ctx, k.closing, id)
		}
	})
}

func (p *purge) sweep(ctx context.Context, key string) error {
	for cursor := uint64(0); ; {
		pairs, next, err := p.lane.store.client.HScan(ctx, key, cursor, "", scanCount).Result()
		if err != nil {
			return err
		}
		var doomed []string
		for i := 0; i < len(pairs); i += 2 {
			// The item's id begins an order's record, and the other hashes' fields.
			owner := pairs[i]
			if key == p.lane.keys.orders {
				owner = pairs[i+1]
			}
			if id, _, _ := strings.Cut(owner, "\t"); p.items[id] != "" {
				doomed = append(doomed, pairs[i])
			}
		}
		if len(doomed) > 0 {
			err = p.guarded(ctx, func(pipe redis.Pipeliner, _ int64) { pipe.HDel(ctx, key, doomed...) })
		}
		if cursor = next; err != nil || cursor == 0 {
			return err
		}
	}
}

// guarded writes only while the lane is the same and none of the items has changed again.
func (p *purge) guarded(ctx context.Context, write func(pipe redis.Pipeliner, purged int64)) error {
	k := &p.lane.keys
	return p.lane.store.client.Watch(ctx, func(tx *redis.Tx) error {
		pipe := tx.Pipeline()
		meta, closing := pipe.HGetAll(ctx, k.meta), pipe.HGetAll(ctx, k.closing)
		if _, err := pipe.Exec(ctx); err != nil {
			return err
		}
		for id, seq := range p.items {
			if meta.Val()["token"] != p.token || strings.TrimSuffix(closing.Val()[id], wholeSuffix) != seq {
				return errPurgeOvertaken
			}
		}
		pipe = tx.TxPipeline()
		write(pipe, integer(meta.Val()["purged"]))
		_, err := pipe.Exec(ctx)
		return err
	}, k.closing)
}
