package service

import (
	"context"
	"errors"
	"time"

	"flashsale/repo"
)

// quietSpell is how long the roll call must show no instance on the old books. It outlasts peerTimeout.
const quietSpell = 5 * time.Second

// users counts the instances on one of the books.
type users struct{ instances, consumers int }

// awaitSwitch waits for the rolling restart. Meanwhile it stands in for the consumers of books that
// have none, since their other instances need them for rebuilds and reads.
func (m *Mover) awaitSwitch(ctx context.Context) error {
	var company peers
	company.init(m.Stock.Process(), note{})
	var last [2]users
	var complainedAt time.Time
	for neededAt := time.Now(); time.Since(neededAt) < quietSpell; {
		notes, err := m.Stock.RollCall(ctx, company.ownNote())
		company.hear(notes)
		old, fresh := company.usersOf(m.From), company.usersOf(m.To)
		if now := [2]users{old, fresh}; now != last {
			m.Say("switch: %d instances use the old books, and %d the new", old.instances, fresh.instances)
			last = now
		}
		if err == nil {
			err = m.standIn(ctx, old.instances > 0 && old.consumers == 0, fresh.consumers == 0)
		}
		if err != nil || old.instances > 0 || fresh.consumers == 0 {
			neededAt = time.Now()
		}
		if err != nil && ctx.Err() == nil && time.Since(complainedAt) > 10*time.Second {
			m.Say("switch: trying again after: %v", err)
			complainedAt = time.Now()
		}
		if !pause(ctx, 2*tick) {
			return ctx.Err()
		}
	}
	return nil
}

func (m *Mover) standIn(ctx context.Context, forOld, forNew bool) (failure error) {
	keep := func(err error) {
		// A consumer that has just joined may be faster.
		if failure == nil && !errors.Is(err, repo.ErrMoved) {
			failure = err
		}
	}
	for lane := range m.Lanes {
		if forOld {
			keep(m.follow(ctx, m.From, lane, toTheEnd, nil))
		}
		if forNew {
			keep(m.follow(ctx, m.To, lane, toTheEnd, nil))
		}
		keep(m.ShareDeliveries(ctx, lane))
	}
	return failure
}

func (p *peers) usersOf(books *repo.Books) (u users) {
	for _, process := range p.live() {
		if process.Books == books.ID() {
			u.instances++
			if process.Roles.Consumer {
				u.consumers++
			}
		}
	}
	return u
}
