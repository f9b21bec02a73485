package stock

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net/url"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/redis/go-redis/v9/maintnotifications"
)

const (
	callTimeout = time.Second
	poolSize    = 64
)

// Client is a connection to a single Redis, a Sentinel's primary or a cluster.
type Client = redis.UniversalClient

// Connect makes a client for a redis://, redis+sentinel:// or redis+cluster:// URL, or its rediss
// form, and checks that the server answers. secure, if not nil, replaces the default TLS settings.
func Connect(ctx context.Context, address string, secure *tls.Config) (Client, error) {
	client, err := newClient(address, secure)
	if err != nil {
		return nil, err
	}
	if err := client.Ping(ctx).Err(); err != nil {
		return nil, errors.Join(fmt.Errorf("cannot reach Redis: %w", err), client.Close())
	}
	return client, nil
}

// newClient turns off go-redis's own resending, since a call that timed out may have run.
func newClient(address string, secure *tls.Config) (Client, error) {
	parsed, err := url.Parse(address)
	if err != nil || parsed.Host == "" {
		// The parser's own message would quote the password.
		return nil, errors.New("not a URL such as redis://127.0.0.1:6379")
	}
	var topology string
	parsed.Scheme, topology, _ = strings.Cut(parsed.Scheme, "+")
	withTLS := func(fromURL *tls.Config) *tls.Config {
		if fromURL == nil || secure == nil {
			return fromURL
		}
		return secure
	}
	noHandoffs := &maintnotifications.Config{Mode: maintnotifications.ModeDisabled}

	switch topology {
	case "":
		o, err := redis.ParseURL(parsed.String())
		if err != nil {
			return nil, err
		}
		o.MaxRetries, o.DialerRetries, o.ContextTimeoutEnabled, o.PoolSize = -1, 1, true, poolSize
		o.DialTimeout, o.ReadTimeout, o.WriteTimeout, o.PoolTimeout = callTimeout, callTimeout, callTimeout, callTimeout
		o.TLSConfig, o.MaintNotificationsConfig = withTLS(o.TLSConfig), noHandoffs
		return redis.NewClient(o), nil
	case "sentinel":
		o, err := redis.ParseFailoverURL(parsed.String())
		if err != nil {
			return nil, err
		}
		if o.MasterName == "" {
			return nil, errors.New("a Sentinel URL needs ?master_name=NAME")
		}
		o.MaxRetries, o.DialerRetries, o.ContextTimeoutEnabled, o.PoolSize = -1, 1, true, poolSize
		o.DialTimeout, o.ReadTimeout, o.WriteTimeout, o.PoolTimeout = callTimeout, callTimeout, callTimeout, callTimeout
		o.TLSConfig = withTLS(o.TLSConfig)
		return redis.NewFailoverClient(o), nil
	case "cluster":
		o, err := redis.ParseClusterURL(parsed.String())
		if err != nil {
			return nil, err
		}
		// A cluster client still resends while it follows redirects. Call numbers make that safe.
		o.MaxRetries, o.DialerRetries, o.ContextTimeoutEnabled, o.PoolSize = -1, 1, true, poolSize
		o.DialTimeout, o.ReadTimeout, o.WriteTimeout, o.PoolTimeout = callTimeout, callTimeout, callTimeout, callTimeout
		o.TLSConfig, o.MaintNotificationsConfig, o.ClusterStateReloadInterval = withTLS(o.TLSConfig), noHandoffs, time.Second
		return redis.NewClusterClient(o), nil
	}
	return nil, fmt.Errorf("unknown kind of server %q: use redis://, redis+sentinel:// or redis+cluster://", topology)
}

// go-redis would print each failed dial to standard error. The callers report what matters.
func init() { redis.SetLogger(debugLogger{}) }

type debugLogger struct{}

func (debugLogger) Printf(ctx context.Context, format string, args ...any) {
	slog.DebugContext(ctx, "redis client", "message", fmt.Sprintf(format, args...))
}
