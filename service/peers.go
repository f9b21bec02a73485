package service

import (
	"encoding/json"
	"maps"
	"slices"
	"sync"
	"time"
)

const (
	// peerTimeout is how long a process may be silent before others take over its lanes.
	peerTimeout = 1500 * time.Millisecond
	// overlapCalls is for how many roll calls a process still relays a lane that has gone to
	// another, which needs as long to hear of it and start.
	overlapCalls = 3
)

// note is what a process tells the others at each roll call.
type note struct {
	Roles Roles `json:"roles"`
	// Leaving asks for others to relay the process's lanes.
	Leaving bool `json:"leaving,omitempty"`
	// LogAway and BooksAway ask for those who can reach that store to take the process's lanes.
	LogAway   bool `json:"log_away,omitempty"`
	BooksAway bool `json:"books_away,omitempty"`
	// Books names the database that the process uses. Two are in use while the books move.
	Books    string `json:"books,omitempty"`
	Webhooks bool   `json:"webhooks,omitempty"`
	// Clock is the process's time. It also makes each note differ from the last, which is the sign of life.
	Clock int64 `json:"clock"`
	// Rebuilding lists the lanes whose rebuild waits for a consumer.
	Rebuilding []int `json:"rebuilding,omitempty"`
	// Rebuilt counts the rebuilds that the process has done, by lane.
	Rebuilt map[int]int64 `json:"rebuilt,omitempty"`
	Audit   AuditSummary  `json:"audit,omitzero"`
}

type peer struct {
	note
	text    string
	heardAt time.Time
}

// peers shares the lanes among the live processes of each role. That only saves work: two relays
// or two consumers on one lane are safe. So when Redis is away, each process takes all lanes.
type peers struct {
	self string

	mu                              sync.RWMutex
	own                             note
	others                          map[string]peer
	relayers, consumers, deliverers []string
	// earlier is the relayers of the latest roll calls before this one.
	earlier [overlapCalls][]string
}

func (p *peers) init(self string, own note) {
	p.self, p.own, p.others = self, own, map[string]peer{}
}

func (p *peers) owns(names *[]string, lane int) bool {
	p.mu.RLock()
	defer p.mu.RUnlock()
	return len(*names) > 0 && (*names)[lane%len(*names)] == p.self
}

func (p *peers) relays(lane int) bool {
	relays := p.owns(&p.relayers, lane)
	for i := range overlapCalls {
		relays = relays || p.owns(&p.earlier[i], lane)
	}
	return relays
}

func (p *peers) consumes(lane int) bool { return p.owns(&p.consumers, lane) }

func (p *peers) delivers(lane int) bool { return p.owns(&p.deliverers, lane) }

func (p *peers) setRebuilding(lane int, waits bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.own.Rebuilding = slices.DeleteFunc(slices.Clone(p.own.Rebuilding), func(l int) bool { return l == lane })
	if waits {
		p.own.Rebuilding = append(p.own.Rebuilding, lane)
	}
}

func (p *peers) rebuildWaits(lane int) bool {
	for _, process := range p.live() {
		if slices.Contains(process.Rebuilding, lane) {
			return true
		}
	}
	return false
}

// live returns the processes by name, this one included.
func (p *peers) live() map[string]peer {
	p.mu.RLock()
	defer p.mu.RUnlock()
	return p.liveLocked()
}

func (p *peers) liveLocked() map[string]peer {
	all := maps.Clone(p.others)
	all[p.self] = peer{note: p.own, heardAt: time.UnixMilli(p.own.Clock)}
	return all
}

func (p *peers) ownNote() string {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.own.Clock = time.Now().UnixMilli()
	text, _ := json.Marshal(p.own) // Numbers and booleans cannot fail.
	return string(text)
}

// hear takes in a roll call, and returns who has gone silent. No clocks are compared.
func (p *peers) hear(notes map[string]string) (gone []string, alone bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for name, text := range notes {
		if heard := (peer{text: text, heardAt: time.Now()}); name != p.self && text != p.others[name].text {
			_ = json.Unmarshal([]byte(text), &heard.note) // An unreadable note has no roles, and soon times out.
			p.others[name] = heard
		}
	}
	for name, other := range p.others {
		if time.Since(other.heardAt) > peerTimeout {
			gone = append(gone, name)
			delete(p.others, name)
		}
	}
	copy(p.earlier[1:], p.earlier[:])
	p.earlier[0] = p.relayers
	p.relayers, p.consumers, p.deliverers = nil, nil, nil
	all := p.liveLocked()
	for _, name := range slices.Sorted(maps.Keys(all)) {
		if all[name].Roles.Relay {
			p.relayers = append(p.relayers, name)
		}
		// Each database needs every lane consumed, but an event needs only one delivery.
		if all[name].Roles.Consumer && all[name].Books == p.own.Books {
			p.consumers = append(p.consumers, name)
		}
		if all[name].Roles.Consumer && all[name].Webhooks {
			p.deliverers = append(p.deliverers, name)
		}
	}
	for _, names := range []*[]string{&p.relayers, &p.consumers} {
		excuse(names, func(name string) bool { return all[name].LogAway })
		excuse(names, func(name string) bool { return all[name].BooksAway })
	}
	excuse(&p.deliverers, func(name string) bool { return all[name].BooksAway })
	excuse(&p.relayers, func(name string) bool { return all[name].Leaving })
	return gone, len(p.others) == 0
}

// excuse takes processes off a duty, unless that would leave nobody.
func excuse(names *[]string, unfit func(name string) bool) {
	if fit := slices.DeleteFunc(slices.Clone(*names), unfit); len(fit) > 0 {
		*names = fit
	}
}

// setAway records in a field of the own note whether a store has just failed, and returns err.
func (p *peers) setAway(field *bool, err error) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	*field = err != nil
	return err
}
