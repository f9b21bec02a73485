package bench

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net/http"
	"os/exec"
	"path/filepath"
	"strconv"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	vegeta "github.com/tsenart/vegeta/v12/lib"

	"flashsale/internal/testenv"
)

const (
	connections = 256
	runTime     = 8 * time.Second
)

// load is a closed loop: each connection sends its next request when the last is answered.
type load struct {
	action             string // "buy" or "read"
	items, connections int
	duration           time.Duration
}

var (
	buyers  = load{"buy", 1, connections, runTime}
	readers = load{"read", 1, connections, runTime}
)

// answers is what crowd.lua prints.
type answers struct {
	Micros, Broken int64
	Statuses       map[int]int64
}

func (a answers) perSecond(status int) float64 {
	return float64(a.Statuses[status]) / float64(a.Micros) * 1e6
}

func (l load) run(t testing.TB, url string) (a answers) {
	t.Helper()
	root := testenv.Root(t)
	output, err := exec.CommandContext(t.Context(), filepath.Join(root, "scripts", "tool"), "wrk",
		"--threads", "1", "--connections", strconv.Itoa(l.connections), "--duration", fmt.Sprintf("%.0fs", l.duration.Seconds()),
		"--timeout", "30s", "--script", filepath.Join(root, "bench", "crowd.lua"), url,
		"--", l.action, strconv.Itoa(l.items), rand.Text()[:4], testenv.APIKey).CombinedOutput()
	require.NoError(t, err, "%s", output)
	lines := bytes.Split(bytes.TrimSpace(output), []byte("\n"))
	require.NoError(t, json.Unmarshal(lines[len(lines)-1], &a), "%s", output)
	require.Zero(t, a.Broken, "broken connections")
	return a
}

// arrive is an open loop: buyers come at a fixed rate, however slow the answers are.
func arrive(t testing.TB, url string, perSecond float64, duration time.Duration) (wins int64, latency vegeta.LatencyMetrics) {
	t.Helper()
	run := rand.Text()[:4]
	var sent atomic.Int64
	targeter := func(target *vegeta.Target) error {
		n := sent.Add(1)
		*target = vegeta.Target{
			Method: http.MethodPost, URL: url + "/v1/items/item-0/orders", Body: fmt.Appendf(nil, `{"user_id":"%s-0-%08d","quantity":1}`, run, n),
			Header: http.Header{"Authorization": {"Bearer " + testenv.APIKey}, "Idempotency-Key": {fmt.Sprintf("7c9e6679-7425-40de-944b-%012d", n)}},
		}
		return nil
	}
	attacker := vegeta.NewAttacker(vegeta.Workers(connections), vegeta.MaxWorkers(10_000), vegeta.MaxBody(0))
	var metrics vegeta.Metrics
	for result := range attacker.Attack(targeter, vegeta.Rate{Freq: int(perSecond), Per: time.Second}, duration, "") {
		metrics.Add(result)
	}
	metrics.Close()
	require.Equal(t, map[string]int{"201": int(metrics.Requests)}, metrics.StatusCodes, "%v", metrics.Errors)
	require.InEpsilon(t, perSecond, metrics.Rate, 0.1, "the generator could not keep the arrival rate")
	return int64(metrics.Requests), metrics.Latencies
}
