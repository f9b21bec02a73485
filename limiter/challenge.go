package limiter

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/binary"
	"errors"
	"fmt"
	"math/bits"
	"strconv"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"
)

const (
	maxProofLength = 255
	signatureBytes = 16
)

// ErrUnproven is wrapped by every error of Verify that is the buyer's to mend.
var ErrUnproven = errors.New("this item needs a solved challenge")

var (
	errNoProof   = fmt.Errorf("%w, and the request has none", ErrUnproven)
	errMalformed = fmt.Errorf("%w, and the proof is not of the form CHALLENGE.NONCE", ErrUnproven)
	errExpired   = fmt.Errorf("%w, and this one has expired", ErrUnproven)
	errUnsolved  = fmt.Errorf("%w, and the nonce does not solve this one", ErrUnproven)
	errForeign   = fmt.Errorf("%w, and this one was not issued for this buyer, item and opening", ErrUnproven)
)

// Terms are what a challenge is bound to. It is worthless once any of them differs.
type Terms struct {
	Item string
	User string
	// Bits is the number of leading zero bits that the proof's SHA-256 must have, at most 32.
	Bits int
	// Opening is when the sale or its latest wave opened, so that no work is done ahead of either.
	Opening time.Time
}

// Challenges issues and checks proofs of work, and keeps no state about any of them.
//
// A challenge is "EXPIRY.SIGNATURE". Its proof is "CHALLENGE.NONCE", for any nonce that gives
// the proof's SHA-256 enough leading zero bits.
type Challenges struct {
	keys     *sharedKeys
	lifetime time.Duration
	now      func() time.Time
}

// NewChallenges returns challenges that every instance of the namespace accepts for lifetime.
func NewChallenges(client redis.UniversalClient, namespace string, lifetime time.Duration) *Challenges {
	return &Challenges{
		keys:     &sharedKeys{client: client, name: namespace + ":challenge-key"},
		lifetime: lifetime,
		now:      time.Now,
	}
}

// Issue returns a challenge and its expiry. It fails only if Redis has never given it the signing key.
func (c *Challenges) Issue(ctx context.Context, terms Terms) (challenge string, expires time.Time, err error) {
	now := c.now()
	keys, err := c.keys.get(ctx, now)
	if err != nil {
		return "", time.Time{}, err
	}
	expires = now.Add(c.lifetime).Truncate(time.Millisecond)
	expiry := expires.UnixMilli()
	return strconv.FormatInt(expiry, 10) + "." + sign(keys.current, terms, expiry), expires, nil
}

// Verify returns nil for a good proof, and an error that wraps ErrUnproven for a bad one.
// Any other error means that it could not tell.
func (c *Challenges) Verify(ctx context.Context, terms Terms, proof string) error {
	if proof == "" {
		return errNoProof
	}
	expiryText, rest, _ := strings.Cut(proof, ".")
	signature, _, hasNonce := strings.Cut(rest, ".")
	expiry, err := strconv.ParseInt(expiryText, 10, 64)
	if err != nil || !hasNonce || len(proof) > maxProofLength {
		return errMalformed
	}
	now := c.now()
	if now.UnixMilli() >= expiry {
		return errExpired
	}
	if digest := sha256.Sum256([]byte(proof)); bits.LeadingZeros32(binary.BigEndian.Uint32(digest[:])) < terms.Bits {
		return errUnsolved
	}
	keys, err := c.keys.get(ctx, now)
	if err != nil {
		return err
	}
	for _, key := range []string{keys.current, keys.previous} {
		if key != "" && hmac.Equal([]byte(signature), []byte(sign(key, terms, expiry))) {
			return nil
		}
	}
	return errForeign
}

func sign(key string, terms Terms, expiry int64) string {
	mac := hmac.New(sha256.New, []byte(key))
	// The item's length keeps ("ab", "c") apart from ("a", "bc").
	mac.Write(fmt.Appendf(nil, "%d %d %d %d %s%s",
		expiry, terms.Bits, terms.Opening.UnixMilli(), len(terms.Item), terms.Item, terms.User))
	return base64.RawURLEncoding.EncodeToString(mac.Sum(nil)[:signatureBytes])
}
