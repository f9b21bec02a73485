package limiter

import (
	"crypto/sha256"
	"encoding/binary"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var annsTerms = Terms{Item: "phone", User: "ann", Bits: 8, Opening: time.Unix(1_800_000_000, 0)}

// withZeros returns a proof whose hash has exactly that many leading zero bits.
func withZeros(challenge string, zeros int) string {
	for nonce := 0; ; nonce++ {
		proof := challenge + "." + strconv.Itoa(nonce)
		if digest := sha256.Sum256([]byte(proof)); binary.BigEndian.Uint32(digest[:])>>(31-zeros) == 1 {
			return proof
		}
	}
}

func challengesAt(client *redis.Client, now *time.Time) *Challenges {
	c := NewChallenges(client, "shop", time.Minute)
	c.now = func() time.Time { return *now }
	return c
}

func issue(tb testing.TB, c *Challenges, terms Terms) string {
	tb.Helper()
	challenge, _, err := c.Issue(tb.Context(), terms)
	require.NoError(tb, err)
	return challenge
}

func TestAProofHoldsOnlyForItsTermsAndLifetime(t *testing.T) {
	_, client := embeddedRedis(t)
	now := time.Now()
	c := challengesAt(client, &now)
	challenge := issue(t, c, annsTerms)
	proof := withZeros(challenge, 8)
	require.NoError(t, c.Verify(t.Context(), annsTerms, proof))

	for name, change := range map[string]func(*Terms){
		"buyer":      func(terms *Terms) { terms.User = "bob" },
		"item":       func(terms *Terms) { terms.Item = "ticket" },
		"boundary":   func(terms *Terms) { terms.Item, terms.User = "phonea", "nn" },
		"difficulty": func(terms *Terms) { terms.Bits = 7 },
		"wave":       func(terms *Terms) { terms.Opening = terms.Opening.Add(time.Second) },
	} {
		other := annsTerms
		change(&other)
		require.ErrorIs(t, c.Verify(t.Context(), other, proof), errForeign, name)
	}

	_, signature, _ := strings.Cut(challenge, ".")
	for bad, want := range map[string]error{
		"":                                       errNoProof,
		challenge:                                errMalformed,
		"x.y.z":                                  errMalformed,
		proof + strings.Repeat("0", 255):         errMalformed,
		withZeros(challenge, 7):                  errUnsolved,
		withZeros("9999999999999."+signature, 8): errForeign,
	} {
		err := c.Verify(t.Context(), annsTerms, bad)
		require.ErrorIs(t, err, want, bad)
		require.ErrorIs(t, err, ErrUnproven, bad)
	}

	now = now.Add(time.Minute)
	require.ErrorIs(t, c.Verify(t.Context(), annsTerms, proof), errExpired)
}

func TestInstancesAgreeOnTheKeyThroughLossOfRedis(t *testing.T) {
	server, client := embeddedRedis(t)
	now := time.Now()
	first, second := challengesAt(client, &now), challengesAt(client, &now)
	early := withZeros(issue(t, first, annsTerms), 8)
	require.NoError(t, second.Verify(t.Context(), annsTerms, early))
	assert.Equal(t, []string{"shop:challenge-key"}, server.Keys())

	server.FlushAll()
	now = now.Add(keyCheckInterval)
	require.NoError(t, first.Verify(t.Context(), annsTerms, early))
	require.NoError(t, challengesAt(client, &now).Verify(t.Context(), annsTerms, early), "the key is restored")

	server.FlushAll()
	late := withZeros(issue(t, challengesAt(client, &now), annsTerms), 8)
	now = now.Add(keyCheckInterval)
	require.NoError(t, first.Verify(t.Context(), annsTerms, late), "a newcomer's key is adopted")
	require.NoError(t, first.Verify(t.Context(), annsTerms, early), "and the old one is kept")

	server.Close()
	now = now.Add(keyCheckInterval)
	require.NoError(t, first.Verify(t.Context(), annsTerms, late))
	err := challengesAt(client, &now).Verify(t.Context(), annsTerms, late)
	require.ErrorContains(t, err, "challenge key")
	require.NotErrorIs(t, err, ErrUnproven, "without a key it cannot blame the buyer")
}

func TestTheBrowserSolverSatisfiesTheVerifier(t *testing.T) {
	if _, err := exec.LookPath("node"); err != nil && os.Getenv("CI") == "" {
		t.Skip("Node is not installed")
	}
	_, client := embeddedRedis(t)
	c := NewChallenges(client, "shop", time.Hour)
	const program = `
		import { rejects } from "node:assert";
		import { solve } from "./solver.js";
		const [challenge, bits] = process.argv.slice(1);
		await rejects(solve({ challenge }), TypeError);
		await rejects(solve({ challenge, bits: 32 }, { signal: AbortSignal.timeout(1) }), { name: "TimeoutError" });
		process.stdout.write(await solve({ challenge, bits: Number(bits) }));`

	for _, bits := range []int{0, 1, 11} {
		terms := Terms{Item: "手机", User: "ann", Bits: bits}
		node := exec.CommandContext(t.Context(), "node", "--input-type=module", "-e", program, issue(t, c, terms), strconv.Itoa(bits))
		node.Stderr = os.Stderr
		proof, err := node.Output()
		require.NoError(t, err)
		require.NoError(t, c.Verify(t.Context(), terms, string(proof)))
	}
}

func BenchmarkVerify(b *testing.B) {
	_, client := embeddedRedis(b)
	c := NewChallenges(client, "shop", time.Hour)
	proof := withZeros(issue(b, c, annsTerms), 8)
	b.ReportAllocs()
	for b.Loop() {
		if err := c.Verify(b.Context(), annsTerms, proof); err != nil {
			b.Fatal(err)
		}
	}
}
