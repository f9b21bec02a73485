package client_test

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"flashsale/internal/client"
)

// answer is one reply of a scripted server. Status 0 cuts the connection.
type answer struct {
	status           int
	body, retryAfter string
}

// scripted gives its answers in turn, then the last one for ever, and reports the requests that it saw.
func scripted(t *testing.T, patience time.Duration, answers ...answer) (*client.Client, func() []string) {
	t.Helper()
	var mu sync.Mutex
	var seen []string
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		mu.Lock()
		defer mu.Unlock()
		next := answers[min(len(seen), len(answers)-1)]
		seen = append(seen, fmt.Sprintf("%s %s %s %s", r.Method, r.RequestURI, r.Header.Get("Idempotency-Key"), body))
		if next.status == 0 {
			panic(http.ErrAbortHandler)
		}
		w.Header().Set("Retry-After", next.retryAfter)
		w.Header().Set("Location", "/elsewhere")
		w.WriteHeader(next.status)
		_, _ = io.WriteString(w, next.body)
	}))
	t.Cleanup(server.Close)
	c, err := client.New(client.Config{URL: server.URL + "/", Token: "secret", Patience: patience})
	require.NoError(t, err)
	return c, func() []string {
		mu.Lock()
		defer mu.Unlock()
		return seen
	}
}

func TestRepeatsTheSameRequestUntilItIsSettled(t *testing.T) {
	c, seen := scripted(t, time.Minute,
		answer{status: 503, body: `{"code":"unavailable"}`}, answer{}, answer{status: 429, body: `{"code":"rate_limited"}`},
		answer{status: 202, body: `{"id":"9"}`}, answer{status: 201, body: `{"id":"9","durable":true}`})
	order, err := c.Buy(t.Context(), "a/b ?", "key-1", client.Purchase{UserID: "u"})
	require.NoError(t, err)
	assert.True(t, order.Durable)
	require.Len(t, seen(), 5)
	for _, request := range seen() {
		assert.Equal(t, `POST /v1/items/a%2Fb%20%3F/orders key-1 {"user_id":"u"}`, request)
	}
}

func TestARefusalCarriesItsProblem(t *testing.T) {
	c, seen := scripted(t, time.Minute, answer{status: 409, body: `{"code":"sold_out","detail":"none left"}`})
	_, err := c.Buy(t.Context(), "a", "k", client.Purchase{})
	require.EqualError(t, err, "none left (sold_out)")
	assert.Equal(t, "sold_out", client.Code(err))
	assert.False(t, client.Unsettled(err))
	assert.Len(t, seen(), 1)
}

func TestPatienceEnds(t *testing.T) {
	c, _ := scripted(t, 200*time.Millisecond, answer{status: 202, body: `{"id":"9"}`})
	order, err := c.Confirm(t.Context(), "9", "")
	require.ErrorIs(t, err, client.ErrNotDurable)
	assert.Equal(t, "9", order.ID)

	c, seen := scripted(t, time.Minute, answer{status: 429, body: `{"code":"rate_limited"}`, retryAfter: "3600"})
	_, err = c.Order(t.Context(), "9")
	assert.True(t, client.Unsettled(err))
	assert.Len(t, seen(), 1, "a Retry-After past the patience is not waited for")

	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err = c.Order(ctx, "9")
	assert.ErrorIs(t, err, context.Canceled)
}

func TestSkipLogIsSentOnce(t *testing.T) {
	c, seen := scripted(t, time.Minute, answer{})
	_, err := c.SkipLog(t.Context(), 3)
	require.ErrorIs(t, err, client.ErrNoAnswer)
	assert.Len(t, seen(), 1)
}

func TestAnotherServersAnswerIsNoSuccess(t *testing.T) {
	c, seen := scripted(t, time.Minute, answer{status: 301}, answer{status: 200, body: "<html>"})
	_, err := c.Pause(t.Context(), "a")
	require.ErrorContains(t, err, "301 Moved Permanently, pointing to /elsewhere")
	assert.Len(t, seen(), 1)
	_, err = c.Pause(t.Context(), "a")
	assert.ErrorContains(t, err, "is not flashsale's")
}

func TestTheFeedEndsWhereItsCursorStandsStill(t *testing.T) {
	c, seen := scripted(t, time.Minute,
		answer{status: 200, body: `{"data":[{"id":"1"}],"next_cursor":"a"}`}, answer{status: 200, body: `{"data":[],"next_cursor":"b"}`},
		answer{status: 200, body: `{"data":[{"id":"2"}],"next_cursor":"c"}`}, answer{status: 200, body: `{"data":[],"next_cursor":"c"}`})
	events, err := client.Collect(c.Events(t.Context(), client.EventFilter{ItemID: "x&y"}))
	require.NoError(t, err)
	assert.Len(t, events, 2)
	require.Len(t, seen(), 4)
	assert.Contains(t, seen()[3], "?cursor=c&item_id=x%26y&limit=1000")
}
