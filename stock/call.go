package stock

import (
	"context"
	"errors"
	"io"
	"math/rand/v2"
	"net"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"

	"flashsale/internal/sale"
)

const (
	maxAttempts  = 4
	callerPrefix = "call:"
)

// caller is what a lane's goroutine remembers from call to call.
type caller struct {
	token string
	// number rises with every call. It follows the clock, so that those of dead processes can be told.
	number int64
	// spareIDs were offered to purchases that were refused for certain. Reusing them keeps a
	// crowd of losers from using up the id segments.
	spareIDs []string
	lines    []byte
}

// call is one attempt at a batch.
type call struct {
	token, number, nonce string
	ops                  []op
}

// staleError says that the call's token or number was old, and that it changed nothing.
type staleError struct{ token string }

func (staleError) Error() string { return "the lane was rebuilt during the call" }

// unanswered reports an error after which the call may have run, or may still run.
func unanswered(err error) bool {
	if err == nil {
		return false
	}
	_, network := errors.AsType[net.Error](err)
	return network || errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, redis.ErrPoolTimeout)
}

// decide asks until it has verdicts. Every rule is safe to repeat, and a higher call number
// shuts out an earlier attempt that is still on its way.
func (l *lane) decide(ctx context.Context, ops []op) (d decision, err error) {
	c := &l.caller
	l.offerIDs(ops)
	started := time.Now()
	for attempt := 1; ; attempt++ {
		d, err = l.attempt(ctx, ops)
		if err == nil {
			l.reclaimIDs(ops, d.verdicts, attempt == 1)
			return d, nil
		}
		if stale, ok := errors.AsType[staleError](err); ok {
			if stale.token != c.token {
				// Another Redis may have used the spare ids in a past that the rebuild took over.
				c.token, c.spareIDs = stale.token, nil
				l.offerIDs(ops)
			}
		} else if !unanswered(err) {
			return d, err
		}
		if attempt == maxAttempts || time.Since(started) >= callTimeout {
			return d, err
		}
	}
}

func (l *lane) attempt(ctx context.Context, ops []op) (decision, error) {
	c := &l.caller
	this := call{token: c.token, nonce: nonce(), ops: ops}
	if slices.ContainsFunc(ops, func(o op) bool { return !o.reads() }) {
		c.number = max(c.number+1, time.Now().UnixMicro())
		this.number = strconv.FormatInt(c.number, 10)
	}
	d, err := l.decideByScript(ctx, this)
	if errors.Is(err, errUseLock) {
		return l.decideUnderLock(ctx, this)
	}
	return d, err
}

func (l *lane) decideByScript(ctx context.Context, this call) (decision, error) {
	c := &l.caller
	c.lines = c.lines[:0]
	for i := range this.ops {
		c.lines = this.ops[i].appendLine(c.lines)
	}
	reply, err := l.runScript(ctx, decideScript, this.token, l.callerField(), this.number, l.store.OutboxBytes, this.nonce, l.wakeChannel(), c.lines)
	switch {
	case err != nil:
		return decision{}, err
	case len(reply) == 2 && reply[0] == "stale":
		return decision{}, staleError{reply[1]}
	case len(reply) != 7 || reply[0] != "ok":
		return decision{}, failure(reply)
	}
	d := decision{
		now: integer(reply[1]), head: reply[2], headLogged: reply[3] == "1", current: reply[4] == "1",
		verdicts: strings.Split(reply[5], "\n"), entry: reply[6],
	}
	if len(d.verdicts) != len(this.ops) {
		return decision{}, failure(reply)
	}
	return d, nil
}

func (l *lane) callerField() string { return callerPrefix + l.store.process }

func (l *lane) wakeChannel() string {
	if l.relayedHere.Load() {
		return ""
	}
	return l.store.channel("proposed")
}

func (l *lane) offerIDs(ops []op) {
	c := &l.caller
	for i := range ops {
		if !ops[i].needsOrderID() {
			continue
		}
		ops[i].rest = ""
		if len(c.spareIDs) > 0 {
			ops[i].rest, c.spareIDs = c.spareIDs[0], c.spareIDs[1:]
		} else if number, ok := l.store.NextNumber(); ok {
			ops[i].rest = sale.NewOrderID(number, l.number).String()
		}
	}
}

// reclaimIDs takes back the ids that no order got. After a lost reply none is sure to be unused,
// and a purchase that finds its own id was made by this very request.
func (l *lane) reclaimIDs(ops []op, verdicts []string, firstAttempt bool) {
	for i := range ops {
		id := ops[i].rest
		if !ops[i].needsOrderID() || id == "" || strings.HasPrefix(verdicts[i], string(Created)) {
			continue
		}
		if firstAttempt {
			l.caller.spareIDs = append(l.caller.spareIDs, id)
		} else if strings.HasPrefix(verdicts[i], string(Replayed)+"\t0\t"+id+"\t") {
			verdicts[i] = string(Created) + strings.TrimPrefix(verdicts[i], string(Replayed))
		}
	}
}

func nonce() string { return strconv.FormatUint(rand.Uint64(), 36) } // It must be unique, not secret.

// integer reads a number that this package wrote. Anything else is 0.
func integer(text string) int64 {
	n, _ := strconv.ParseInt(text, 10, 64)
	return n
}
