package sale

import (
	"fmt"
	"strconv"
	"strings"
)

// Phase is the part of an item's state that the operator sets.
type Phase byte

// The values are the letters that records store.
const (
	Running Phase = 'o'
	Paused  Phase = 'p'
	Closed  Phase = 'c'
)

// Wave holds Stock units back until At.
type Wave struct{ At, Stock int64 }

// Settings are what a repeated preload may change.
type Settings struct {
	Name             string
	PerUserLimit     int64
	HoldSeconds      int64
	StartsAt, EndsAt int64
	Waves            []Wave
	Challenge        int64
	Rehearsal        bool
}

// Item is something on sale. What is available is derived, so it cannot drift from the rest.
type Item struct {
	ID                         string
	Initial, Total, Held, Sold int64
	Phase                      Phase
	Settings
}

// Available counts the units that are neither held nor sold, those of future waves included.
func (i *Item) Available() int64 { return i.Total - i.Held - i.Sold }

// Counts returns the four counters.
func (i *Item) Counts() Counts { return Counts{i.Total, i.Available(), i.Held, i.Sold} }

// Released returns how many units can be bought now, and when the next wave adds more.
func (i *Item) Released(now int64) (units, nextWave int64) {
	units = i.Available()
	for _, wave := range i.Waves {
		if wave.At > now {
			units -= wave.Stock
			if nextWave == 0 {
				nextWave = wave.At
			}
		}
	}
	return units, nextWave
}

// State names the item's public state, and says when the sale or its next wave opens.
func (i *Item) State(now int64) (state string, opensAt int64) {
	units, opensAt := i.Released(now)
	if now < i.StartsAt {
		opensAt = i.StartsAt
	}
	switch {
	case i.Phase == Closed:
		return "closed", 0
	case i.EndsAt != 0 && now >= i.EndsAt:
		return "ended", 0
	case i.Phase == Paused:
		return "paused", opensAt
	case now < i.StartsAt:
		return "scheduled", opensAt
	case i.Available() <= 0:
		return "sold_out", 0
	case units <= 0:
		return "scheduled", opensAt
	}
	return "open", opensAt
}

// Record is "initial total held sold phase", then the settings' record, separated by tabs.
func (i *Item) Record() string {
	return fmt.Sprintf("%d\t%d\t%d\t%d\t%c\t%s", i.Initial, i.Total, i.Held, i.Sold, i.Phase, i.Settings.Record())
}

// Record is "limit hold starts ends waves challenge rehearsal name", separated by tabs.
func (s *Settings) Record() string {
	waves := make([]string, len(s.Waves))
	for n, wave := range s.Waves {
		waves[n] = strconv.FormatInt(wave.At, 10) + ":" + strconv.FormatInt(wave.Stock, 10)
	}
	rehearsal := 0
	if s.Rehearsal {
		rehearsal = 1
	}
	return fmt.Sprintf("%d\t%d\t%d\t%d\t%s\t%d\t%d\t%s", s.PerUserLimit, s.HoldSeconds, s.StartsAt, s.EndsAt,
		strings.Join(waves, ","), s.Challenge, rehearsal, Escape(s.Name))
}

// ParseItem reads what Item.Record wrote.
func ParseItem(id, record string) (Item, error) {
	f := fields{rest: record}
	item := Item{ID: id, Initial: f.number(), Total: f.number(), Held: f.number(), Sold: f.number(), Phase: Phase(f.letter("opc"))}
	item.Settings = f.settings()
	return item, f.finish("item", record)
}

// ParseSettings reads what Settings.Record wrote.
func ParseSettings(record string) (Settings, error) {
	f := fields{rest: record}
	settings := f.settings()
	return settings, f.finish("settings", record)
}

func (f *fields) settings() Settings {
	return Settings{
		PerUserLimit: f.number(), HoldSeconds: f.number(), StartsAt: f.number(), EndsAt: f.number(),
		Waves: f.waves(), Challenge: f.number(), Rehearsal: f.letter("01") == '1', Name: f.unescape(f.next()),
	}
}

func (f *fields) waves() []Wave {
	var waves []Wave
	for wave := range strings.FieldsFuncSeq(f.next(), func(r rune) bool { return r == ',' }) {
		at, stock, _ := strings.Cut(wave, ":")
		waves = append(waves, Wave{f.toNumber(at), f.toNumber(stock)})
	}
	return waves
}
