package service

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/cenkalti/backoff/v5"
	"golang.org/x/sync/errgroup"

	"flashsale/internal/sale"
	"flashsale/internal/wire"
	"flashsale/repo"
)

const (
	deliveryPage    = 200
	deliveryWorkers = 8
	maxDeliveryWait = time.Minute
)

var errHandedOver = errors.New("another consumer has the lane now")

// Receiver is where webhooks go.
type Receiver interface {
	Send(ctx context.Context, event wire.Event) error
}

// deliverer posts one lane's feed. It reads from the books and keeps its bookmark there, so a dead
// receiver holds up nothing but the webhooks, and a restart repeats at most one page.
type deliverer struct {
	*Service
	lane int
	// seen is the books' entry through which there was nothing left to send.
	seen int64

	mu      sync.Mutex
	trouble trouble
}

func (d *deliverer) run(ctx context.Context) {
	d.trouble = trouble{logger: d.config.Logger.With("lane", d.lane), what: "webhook delivery"}
	for pause(ctx, tick) {
		for target := d.watched(d.lane).Seq; target != d.seen && d.peers.delivers(d.lane); {
			more, err := d.pass(ctx)
			if !errors.Is(err, errHandedOver) {
				d.note(ctx, err)
			}
			if err != nil {
				break
			}
			if !more {
				d.seen = target
			}
		}
	}
}

func (d *deliverer) note(ctx context.Context, err error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.trouble.note(ctx, err)
}

// pass delivers one page, and reports whether there may be another.
func (d *deliverer) pass(ctx context.Context) (more bool, err error) {
	var events []repo.FeedEvent
	var rehearsals map[string]bool
	err = d.delivering.do(ctx, func() error {
		after, err := d.books.Delivered(ctx, d.lane)
		if err == nil {
			events, err = d.books.Events(ctx, d.lane, after, deliveryPage)
		}
		if err == nil && len(events) > 0 {
			rehearsals, err = d.books.Rehearsals(ctx, d.lane, events)
		}
		return err
	})
	if err != nil || len(events) == 0 {
		return false, err
	}

	// The events of one order, or of one item itself, go out in order. The rest go side by side.
	threads := map[string][]*repo.FeedEvent{}
	for i := range events {
		if event := &events[i]; event.Kind != sale.NoOp && !rehearsals[event.ItemID()] {
			subject := event.ItemID() + "\t" + event.Order.ID.String()
			threads[subject] = append(threads[subject], event)
		}
	}
	workers, sending := errgroup.WithContext(ctx)
	workers.SetLimit(deliveryWorkers)
	for _, thread := range threads {
		workers.Go(func() (err error) {
			for i := 0; i < len(thread) && err == nil; i++ {
				err = d.deliver(sending, thread[i])
			}
			return err
		})
	}
	if err := workers.Wait(); err != nil {
		return false, err
	}
	return len(events) == deliveryPage, d.delivering.do(ctx, func() error { return d.books.SetDelivered(ctx, d.lane, events[len(events)-1].Next) })
}

// deliver never gives an event up.
func (d *deliverer) deliver(ctx context.Context, event *repo.FeedEvent) error {
	waits := backoff.NewExponentialBackOff()
	waits.MaxInterval = maxDeliveryWait
	_, err := backoff.Retry(ctx, func() (struct{}, error) {
		if !d.peers.delivers(d.lane) {
			return struct{}{}, backoff.Permanent(errHandedOver)
		}
		return struct{}{}, d.config.Webhooks.Send(ctx, EventView(event))
	}, backoff.WithBackOff(waits), backoff.WithMaxElapsedTime(0), backoff.WithNotify(func(err error, _ time.Duration) { d.note(ctx, err) }))
	return err
}
