package auth_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"flashsale/internal/auth"
)

func newAuthenticator(tb testing.TB, config auth.Config) *auth.Authenticator {
	tb.Helper()
	authenticator, err := auth.New(tb.Context(), config)
	require.NoError(tb, err)
	return authenticator
}

func TestStaticTokens(t *testing.T) {
	authenticator := newAuthenticator(t, auth.Config{AdminTokens: []string{"old", "new"}, APIKeys: []string{"k", "a.b.c"}})

	for header, role := range map[string]auth.Role{
		"":             auth.Anonymous,
		"Bearer old":   auth.Admin,
		"bearer  new ": auth.Admin,
		"Bearer k":     auth.Backend,
		"Bearer a.b.c": auth.Backend,
	} {
		caller, err := authenticator.Identify(header)
		require.NoError(t, err, header)
		assert.Equal(t, auth.Caller{Role: role}, caller, header)
		assert.Equal(t, role != auth.Anonymous, authenticator.IsShop(header), header)
	}

	for header, cause := range map[string]string{
		"old":          `must be "Bearer"`,
		"Basic old":    `must be "Bearer"`,
		"Bearer ":      `must be "Bearer"`,
		"Bearer ol":    "not an admin token",
		"Bearer OLD":   "not an admin token",
		"Bearer x.y.z": "not set up to accept buyers",
	} {
		caller, err := authenticator.Identify(header)
		require.ErrorContains(t, err, cause, header)
		assert.Zero(t, caller, header)
		assert.False(t, authenticator.IsShop(header), header)
	}
}

func TestBadSettingsNameTheirFlag(t *testing.T) {
	for cause, config := range map[string]auth.Config{
		"--admin-token is empty":      {AdminTokens: []string{""}},
		"--admin-token repeats":       {AdminTokens: []string{"a", "a"}},
		"--api-key repeats":           {AdminTokens: []string{"a"}, APIKeys: []string{"a"}},
		"--jwt-secret repeats":        {APIKeys: []string{"a"}, JWTSecrets: []string{"a"}},
		"--api-key has 3 values":      {APIKeys: []string{"a", "b", "c"}},
		"--api-key has a line break":  {APIKeys: []string{"a\n"}},
		"the file has no PEM block":   {JWTPublicKey: []byte{}},
		`"PRIVATE KEY" block is not`:  {JWTPublicKey: []byte("-----BEGIN PRIVATE KEY-----\nAAAA\n-----END PRIVATE KEY-----\n")},
		"or --jwt-jwks-url, not both": {JWTPublicKey: []byte("x"), JWKSURL: "x"},
		"--jwt-jwks-url: ":            {JWKSURL: "not a url"},
	} {
		_, err := auth.New(t.Context(), config)
		require.ErrorContains(t, err, cause)
		assert.NotContains(t, err.Error(), "\n")
	}
}

func BenchmarkAPIKey(b *testing.B) {
	const key = "0123456789abcdef0123456789abcdef0123456789"
	authenticator := newAuthenticator(b, auth.Config{AdminTokens: []string{"admin"}, APIKeys: []string{key}})
	b.ReportAllocs()
	for b.Loop() {
		if _, err := authenticator.Identify("Bearer " + key); err != nil {
			b.Fatal(err)
		}
	}
}
