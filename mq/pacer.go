package mq

import (
	"context"

	"golang.org/x/time/rate"
)

// maxTransactionEvents is where bigger transactions stop paying.
const maxTransactionEvents = 2000

// Pacer is the leaky bucket in front of the books, shared by a process's lanes.
type Pacer struct{ limiter *rate.Limiter }

// NewPacer lets through so many events a second, or all of them for 0.
func NewPacer(perSecond int) *Pacer {
	if perSecond == 0 {
		return &Pacer{rate.NewLimiter(rate.Inf, maxTransactionEvents)}
	}
	return &Pacer{rate.NewLimiter(rate.Limit(perSecond), min(max(perSecond/10, 1), maxTransactionEvents))}
}

// Step is how many events one transaction should hold: a tenth of a second's worth.
func (p *Pacer) Step() int { return p.limiter.Burst() }

// Wait returns when so many events may pass. An entry is applied whole, so it can exceed a Step.
func (p *Pacer) Wait(ctx context.Context, events int) error {
	for ; events > 0; events -= p.Step() {
		if err := p.limiter.WaitN(ctx, min(events, p.Step())); err != nil {
			return err
		}
	}
	return nil
}
