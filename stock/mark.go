package stock

import (
	"context"
	"errors"
	"strings"

	"github.com/redis/go-redis/v9"

	"flashsale/internal/chain"
)

// These two are also in lua/mark.lua.
const (
	recentHashes      = 512
	maxMessageEntries = 256
)

// Progress is what a relay has learnt from the log. The zero value marks nothing.
type Progress struct {
	Token string
	chain.Position
	// CheckedAt is a time on Redis's clock at which the log ended no later than Position.
	CheckedAt int64
}

// Outbox is a lane as its relay needs it.
type Outbox struct {
	Token  string
	Logged chain.Position
	// Entries are the oldest unlogged ones, as many as fit one message.
	Entries   []chain.Entry
	Now       int64
	HoldsDue  bool
	BuiltFrom int64
}

// Proposed signals that a lane's outbox may have grown.
func (s *Store) Proposed(lane int) <-chan struct{} { return s.lanes[lane].proposed }

// Logged answers this process's requests that wait for these entries, which must count in the log.
func (s *Store) Logged(lane int, entries []chain.Entry) {
	s.lanes[lane].acks.logged(hashesOf(entries))
}

func hashesOf(entries []chain.Entry) []string {
	hashes := make([]string, len(entries))
	for i, entry := range entries {
		hashes[i] = entry.Hash
	}
	return hashes
}

// Mark trims the outbox through the log's head and returns the rest. If that head is neither the
// marked one nor in the outbox, this Redis has another past than the log, and the lane is closed.
func (s *Store) Mark(ctx context.Context, number int, p Progress) (outbox Outbox, err error) {
	l := s.lanes[number]
	reply, err := l.runScript(ctx, markScript, p.Token, p.Offset, p.Seq, p.Hash, p.CheckedAt, s.loggedChannel(), chain.MaxMessageBytes)
	switch {
	case errors.Is(err, errUseLock):
		err = redis.TxFailedErr
		for attempt := 0; errors.Is(err, redis.TxFailedErr) && attempt < maxAttempts; attempt++ {
			err = s.client.Watch(ctx, func(tx *redis.Tx) (err error) {
				outbox, err = l.markWatched(ctx, tx, p)
				return err
			}, l.keys.mark)
		}
		return outbox, err
	case err != nil:
		return outbox, err
	case len(reply) < 8 || reply[0] != "ok":
		return outbox, failure(reply)
	}
	outbox = Outbox{
		Token: reply[1], Logged: chain.Position{Offset: integer(reply[2]), Head: chain.Head{Seq: integer(reply[3]), Hash: reply[4]}},
		Now: integer(reply[5]), HoldsDue: reply[6] != "0", BuiltFrom: integer(reply[7]),
	}
	outbox.Entries, err = l.parseEntries(ctx, outbox.Token, reply[8:])
	return outbox, err
}

func (s *Store) loggedChannel() string {
	if s.alone.Load() {
		return ""
	}
	return s.channel("logged")
}

// parseEntries closes a lane whose outbox is damaged, so that the damage never reaches the log.
func (l *lane) parseEntries(ctx context.Context, token string, texts []string) (entries []chain.Entry, err error) {
	entries = make([]chain.Entry, len(texts))
	for i, text := range texts {
		if entries[i], err = chain.ParseEntry(text); err != nil {
			return nil, l.giveUp(ctx, token)
		}
	}
	return entries, nil
}

func (l *lane) giveUp(ctx context.Context, token string) error {
	return errors.Join(ErrClosed, l.store.CloseLane(ctx, l.number, token))
}

// markWatched is lua/mark.lua without a script. It watches only the mark, which every writer
// touches but those that append, so a busy sale cannot starve it.
func (l *lane) markWatched(ctx context.Context, tx *redis.Tx, p Progress) (Outbox, error) {
	pipe := tx.Pipeline()
	readState := l.queueState(ctx, pipe)
	length, front := pipe.LLen(ctx, l.keys.outbox), pipe.LRange(ctx, l.keys.outbox, 0, 2*maxMessageEntries-1)
	if _, err := pipe.Exec(ctx); err != nil {
		return Outbox{}, err
	}
	state := readState()
	if err := state.usable(); err != nil {
		return Outbox{}, err
	}
	outbox := Outbox{Token: state.meta["token"], Logged: state.logged(), Now: state.now, BuiltFrom: integer(state.meta["base"])}
	texts := front.Val()

	var trimmed []chain.Entry
	intact := length.Val() >= state.head().Seq-outbox.Logged.Seq
	pipe = tx.TxPipeline()
	due := dueHolds(ctx, pipe, &l.keys, state.now, 1)
	if intact && p.Token == outbox.Token && p.Offset >= outbox.Logged.Offset {
		count := int(p.Seq - outbox.Logged.Seq)
		var err error
		if count > len(texts) {
			if texts, err = tx.LRange(ctx, l.keys.outbox, 0, int64(count+maxMessageEntries)).Result(); err != nil {
				return Outbox{}, err
			}
		}
		if intact = count == 0 && p.Hash == outbox.Logged.Hash; count > 0 && count <= len(texts) {
			if trimmed, err = l.parseEntries(ctx, outbox.Token, texts[:count]); err != nil {
				return Outbox{}, err
			}
			intact = trimmed[count-1].Hash == p.Hash
		}
		if intact {
			l.queueMark(ctx, pipe, p, integer(state.mark["trimmed"])+totalBytes(texts[:count]), trimmed)
			outbox.Logged, texts = p.Position, texts[count:]
		}
	}
	if _, err := pipe.Exec(ctx); err != nil {
		return Outbox{}, err
	}
	if !intact {
		return Outbox{}, l.giveUp(ctx, outbox.Token)
	}
	if channel := l.store.loggedChannel(); channel != "" && len(trimmed) > 0 {
		tx.Publish(ctx, channel, l.keys.meta+" "+strings.Join(hashesOf(trimmed), " "))
	}
	var err error
	outbox.HoldsDue = len(due.Val()) > 0
	outbox.Entries, err = l.parseEntries(ctx, outbox.Token, oneMessage(texts))
	return outbox, err
}

func (l *lane) queueMark(ctx context.Context, pipe redis.Pipeliner, p Progress, trimmedBytes int64, trimmed []chain.Entry) {
	pipe.HSet(ctx, l.keys.mark, "offset", p.Offset, "seq", p.Seq, "hash", p.Hash, "trimmed", trimmedBytes, "checked", p.CheckedAt)
	if len(trimmed) > 0 {
		pipe.LTrim(ctx, l.keys.outbox, int64(len(trimmed)), -1)
		pipe.RPush(ctx, l.keys.recent, hashesOf(trimmed))
		pipe.LTrim(ctx, l.keys.recent, -recentHashes, -1)
	}
}

func totalBytes(texts []string) (bytes int64) {
	for _, text := range texts {
		bytes += int64(len(text))
	}
	return bytes
}

func oneMessage(texts []string) []string {
	bytes := 0
	for i, text := range texts {
		if bytes += len(text) + 2; i == maxMessageEntries || (i > 0 && bytes > chain.MaxMessageBytes) {
			return texts[:i]
		}
	}
	return texts
}
