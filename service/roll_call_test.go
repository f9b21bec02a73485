package service

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestRelaysOverlapWhenALaneChangesHands(t *testing.T) {
	var old, fresh peers
	old.init("a", note{Roles: Roles{Relay: true}})
	fresh.init("b", note{Roles: Roles{Relay: true}})
	call := func() {
		notes := map[string]string{"a": old.ownNote(), "b": fresh.ownNote()}
		old.hear(notes)
		fresh.hear(notes)
	}
	passes := func(lane int) {
		t.Helper()
		for range overlapCalls {
			call()
			assert.True(t, old.relays(lane) && fresh.relays(lane), "both relay lane %d for a while", lane)
		}
		call()
		assert.False(t, old.relays(lane))
		assert.True(t, fresh.relays(lane))
	}
	old.hear(nil)
	passes(1)
	old.own.Leaving = true
	passes(0)

	fresh.own.Leaving = true
	for range overlapCalls + 1 {
		call()
	}
	assert.True(t, old.relays(0) && fresh.relays(1), "when all leave, they relay to the end")
}
