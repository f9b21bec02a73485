package main

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/alecthomas/kong"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"
)

const nowhereDSN = "shop@tcp(127.0.0.1:1)/flashsale"

func secretFile(t *testing.T, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "secret")
	require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

func parsedFlags(t *testing.T, args ...string) (map[string]any, error) {
	t.Helper()
	parsed, err := newParser(t.Context(), &streams{}).Parse(args)
	if err != nil {
		return nil, err
	}
	values := map[string]any{}
	for _, flag := range parsed.Flags() {
		values[flag.Name] = flag.Target.Interface()
	}
	return values, nil
}

func TestEverySecretCanComeFromAFile(t *testing.T) {
	secrets := map[string]string{
		"redis": "redis://:pw@127.0.0.1:1", "mysql": nowhereDSN, "redis-password": "r 1", "mysql-password": "m,2", "kafka-password": `k\3`,
		"admin-token": "admin", "api-key": "shop", "jwt-secret": "new,one", "jwt-previous-secret": "old",
		"webhook-url": "http://127.0.0.1:1/?token=t", "webhook-secret": "whsec_" + strings.Repeat("c2Vj", 8),
	}
	args := []string{"serve", "--kafka-sasl=plain", "--kafka-user=shop"}
	typed := args
	for name, value := range secrets {
		typed = append(typed, "--"+name, value)
	}
	want, err := parsedFlags(t, typed...)
	require.NoError(t, err)

	for how, save := range map[string]func(string) string{
		"bare":    func(s string) string { return s },
		"echo":    func(s string) string { return s + "\n" },
		"Notepad": func(s string) string { return "\uFEFF" + s + "\r\n" },
		"pasted":  func(s string) string { return "\n " + s + " \n\n" },
		"PowerShell": func(s string) string {
			wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(s + "\r\n")
			return wide
		},
	} {
		t.Run(how, func(t *testing.T) {
			for name, value := range secrets {
				t.Setenv("FLASHSALE_"+strings.ToUpper(strings.ReplaceAll(name, "-", "_"))+"_FILE", secretFile(t, save(value)))
			}
			got, err := parsedFlags(t, args...)
			require.NoError(t, err)
			for name := range secrets {
				assert.Equal(t, want[name], got[name], name)
			}
		})
	}
}

func TestEveryFlagThatTakesACredentialIsASecret(t *testing.T) {
	require.NoError(t, kong.Visit(newParser(t.Context(), &streams{}).Model, func(node kong.Visitable, next kong.Next) error {
		if flag, ok := node.(*kong.Flag); ok && slices.Contains([]string{"TOKEN", "SECRET", "PASSWORD", "DSN"}, flag.PlaceHolder) {
			assert.True(t, flag.Tag.Has("secret"), "--%s needs the tag secret", flag.Name)
		}
		return next(nil)
	}))
}

func TestAFileHoldsAPairOfTokens(t *testing.T) {
	t.Setenv("FLASHSALE_ADMIN_TOKEN_FILE", secretFile(t, "new\r\nold\r\n"))
	got, err := parsedFlags(t, "serve", "--mysql", nowhereDSN)
	require.NoError(t, err)
	assert.Equal(t, []string{"new", "old"}, got["admin-token"])
	got, err = parsedFlags(t, "doctor")
	require.NoError(t, err)
	assert.Equal(t, "new,old", got["admin-token"])
}

func TestTheCommandLineBeatsTheEnvironment(t *testing.T) {
	file := secretFile(t, "from-file")
	t.Setenv("FLASHSALE_ADMIN_TOKEN", "from-variable")
	got, err := parsedFlags(t, "doctor", "--admin-token-file", file)
	require.NoError(t, err)
	assert.Equal(t, "from-file", got["admin-token"])

	t.Setenv("FLASHSALE_ADMIN_TOKEN_FILE", file)
	_, err = parsedFlags(t, "doctor")
	assert.EqualError(t, err, "set FLASHSALE_ADMIN_TOKEN or FLASHSALE_ADMIN_TOKEN_FILE, not both")
	got, err = parsedFlags(t, "doctor", "--admin-token", "typed")
	require.NoError(t, err)
	assert.Equal(t, "typed", got["admin-token"])
}

func TestMistakesAreNamedWithoutTheSecret(t *testing.T) {
	const secret, digits = "Xyzzy", "48151"
	for _, c := range []struct {
		says string
		args []string
	}{
		{"--redis: not a URL", []string{"--redis", "redis://:Xyzzy/x@127.0.0.1:1"}},
		{"--redis: not a URL", []string{"--redis", "redis://:48151/Xyzzy@127.0.0.1:1"}},
		{"--redis: not a URL", []string{"--redis", "redis://shop:48151#Xyzzy@127.0.0.1:1"}},
		{"--redis: not a URL", []string{"--redis", "redis://shop:48151?Xyzzy@127.0.0.1:1"}},
		{"--redis: not a URL", []string{"--redis", "redis://:100%Xyzzy@127.0.0.1:1"}},
		{"--redis: not a URL", []string{"--redis", "redis://:48151"}},
		{"--redis: not a URL", []string{"--redis", "shop:Xyzzy@127.0.0.1:1"}},
		{"--redis: not a URL", []string{"--redis", "redis+cluster://127.0.0.1:1?addr=:Xyzzy@127.0.0.1:1"}},
		{"--redis: the URL has", []string{"--redis", "redis://127.0.0.1:1/Xyzzy"}},
		{"--redis: the URL has", []string{"--redis", "redis+sentinel://127.0.0.1:1?master_name=m&password=a&Xyzzy"}},
		{"a replica's answers", []string{"--redis", "redis+cluster://:Xyzzy@127.0.0.1:1?read_only=true"}},
		{"cannot reach Redis", []string{"--redis", "redis://:Xyzzy@127.0.0.1:1"}},
		{"--mysql: not a DSN", []string{"--mysql", "mysql://shop:Xyzzy@127.0.0.1:1/flashsale"}},
		{"--mysql: not a DSN", []string{"--mysql", "shop:Xyzzytcp(127.0.0.1:1)/flashsale"}},
		{"--mysql: not a DSN", []string{"--mysql", "shop:Xyzzy/flashsale"}},
		{"--mysql: not a DSN", []string{"--mysql", "shop:a/Xyzzy@tcp(127.0.0.1:1)"}},
		{"--mysql: not a DSN", []string{"--mysql", "shop:Xyzzy@tcp(127.0.0.1:1)/flashsale?tls=Xyzzy"}},
		{"--mysql: is followed by a stray word", []string{"--mysql", "shop:a", "Xyzzy@tcp(127.0.0.1:1)/flashsale"}},
		{"--kafka takes brokers", []string{"--kafka", "shop:Xyzzy@127.0.0.1:1"}},
		{"go together", []string{"--kafka-password", secret}},
		{"must be plain", []string{"--kafka-password", secret, "--kafka-user", "shop", "--kafka-sasl", "gssapi"}},
		{"SCRAM does not allow", []string{"--kafka-password", "Xyzzy\a", "--kafka-user", "shop", "--kafka-sasl", "scram-sha-256"}},
		{"--api-key=VALUE", []string{"--api-key", "-Xyzzy"}},
		{"--webhook-secret must be", []string{"--webhook-url", "http://127.0.0.1:1/Xyzzy", "--webhook-secret", "Xyzzy!"}},
		{"--webhook-url must be", []string{"--webhook-url", "http://shop:Xyzzy/@127.0.0.1:1"}},
		{"not its content", []string{"--redis-cert=-----BEGIN PRIVATE KEY-----\nXyzzy"}},
		{"a key needs its certificate", []string{"--kafka-key", secretFile(t, secret)}},
		{"--jwt-secret-file cannot be read: no such file", []string{"--jwt-secret-file", secret}},
		{"--jwt-secret-file cannot be read: is a directory", []string{"--jwt-secret-file", t.TempDir()}},
		{"--jwt-secret-file is empty", []string{"--jwt-secret-file", secretFile(t, "\r\n")}},
		{"--jwt-secret-file has 2 lines", []string{"--jwt-secret-file", secretFile(t, "Xyzzy\nXyzzy\n")}},
		{"--jwt-secret-file is not plain text", []string{"--jwt-secret-file", secretFile(t, "Xyzzy\x00\xff")}},
		{"--jwt-secret-file is larger", []string{"--jwt-secret-file", secretFile(t, strings.Repeat(secret, 20000))}},
		{"--jwt-secret or --jwt-secret-file, not both", []string{"--jwt-secret", secret, "--jwt-secret-file", secretFile(t, secret)}},
	} {
		var output strings.Builder
		args := append([]string{"serve", "--admin-token=admin", "--mysql=" + nowhereDSN, "--redis=redis://127.0.0.1:1", "--kafka=127.0.0.1:1"}, c.args...)
		status := exitUsage
		if strings.HasPrefix(c.says, "cannot reach") {
			status = exitFailure
		}
		assert.Equal(t, status, run(t.Context(), args, &streams{out: &output, err: &output}), c.args)
		assert.Contains(t, output.String(), c.says, c.args)
		assert.Equal(t, 1, strings.Count(output.String(), "\n"), c.args)
		assert.NotContains(t, output.String(), secret, c.args)
		assert.NotContains(t, output.String(), digits, c.args)
	}
}

func TestHelpShowsNoSecret(t *testing.T) {
	var output strings.Builder
	parser := newParser(t.Context(), &streams{out: &output, err: &output})
	parser.Exit = func(int) {}
	for _, command := range parser.Model.Leaves(true) {
		for _, flag := range command.Flags {
			if flag.Tag.Has("secret") {
				t.Setenv(flag.Envs[0], "Xyzzy")
			}
		}
		_, _ = parser.Parse(append(strings.Fields(command.Path()), "--help")) // Without the exit, it goes on to complain.
	}
	assert.Contains(t, output.String(), "$FLASHSALE_KAFKA_PASSWORD_FILE")
	assert.NotContains(t, output.String(), "Xyzzy")
}
