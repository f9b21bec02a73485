package webhook_test

import (
	"encoding/base64"
	"net/http"
	"net/http/httptest"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"flashsale/internal/webhook"
	"flashsale/internal/wire"
)

func secretOf(bytes int) string { return base64.StdEncoding.EncodeToString(make([]byte, bytes)) }

func TestNewNamesTheWrongSetting(t *testing.T) {
	const address = "https://shop.example/hooks"
	for _, wrong := range []string{"shop.example/hooks", "ftp://shop.example", "https://", "https://shop example"} {
		_, err := webhook.New(wrong, secretOf(32))
		assert.ErrorContains(t, err, "--webhook-url", wrong)
	}
	for _, wrong := range []string{"", "whsec_", "test", "not base64, though it is long enough", secretOf(23)} {
		_, err := webhook.New(address, wrong)
		assert.ErrorContains(t, err, "--webhook-secret", wrong)
	}
	for _, secret := range []string{secretOf(24), "whsec_" + secretOf(32), "whsec_" + secretOf(64) + "\n"} {
		_, err := webhook.New(address, secret)
		assert.NoError(t, err, secret)
	}
}

func TestOnlyA2xxIsADelivery(t *testing.T) {
	receiver := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		status, _ := strconv.Atoi(r.URL.Query().Get("status"))
		w.Header().Set("Location", "/?status=200")
		w.WriteHeader(status)
	}))
	defer receiver.Close()
	send := func(query string) error {
		sender, err := webhook.New(receiver.URL+"/?"+query, secretOf(32))
		require.NoError(t, err)
		return sender.Send(t.Context(), wire.Event{ID: "0-1-0"})
	}
	for _, status := range []string{"200", "202", "204"} {
		assert.NoError(t, send("status="+status))
	}
	for _, status := range []string{"301", "307", "400", "410", "429", "500"} {
		assert.ErrorContains(t, send("status="+status), status)
	}

	receiver.Close()
	err := send("token=hunter2")
	require.Error(t, err)
	assert.NotContains(t, err.Error(), "hunter2", "the error is logged")
}
