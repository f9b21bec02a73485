package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"regexp"
	"time"

	"flashsale/internal/app"
	"flashsale/internal/sale"
	"flashsale/internal/webhook"
	"flashsale/service"
	"flashsale/stock"
)

// serverFlags say where the real stores are.
type serverFlags struct {
	Redis     string   `default:"redis://127.0.0.1:6379" placeholder:"URL" help:"Redis: redis://, rediss://, redis+sentinel:// or redis+cluster://."`
	Kafka     []string `default:"127.0.0.1:9092" placeholder:"HOST:PORT" help:"Kafka brokers, separated by commas."`
	MySQL     string   `name:"mysql" env:"FLASHSALE_MYSQL" placeholder:"DSN" help:"MySQL, as user:password@tcp(127.0.0.1:3306)/flashsale. Required."`
	Namespace string   `default:"flashsale" help:"Prefix of the Redis keys, and name of the topic and the consumer group."`
	Lanes     int      `help:"Number of lanes, 1 to 1024. The first migration fixes it, at 16 unless given."`
}

// A namespace must be a valid topic name, and bring no hash tag of its own into Redis keys.
var validNamespace = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9._-]{0,99}$`)

func (f *serverFlags) check() error {
	switch {
	case f.MySQL == "":
		return errors.New("--mysql is required")
	case len(f.Kafka) == 0:
		return errors.New("--kafka needs at least one broker")
	case !validNamespace.MatchString(f.Namespace):
		return errors.New("--namespace must be up to 100 letters, digits, dots, dashes and underscores")
	case f.Lanes < 0 || f.Lanes > sale.MaxLanes:
		return fmt.Errorf("--lanes must be from 1 to %d", sale.MaxLanes)
	}
	return nil
}

func (f *serverFlags) servers() app.Servers {
	return app.Servers{Redis: f.Redis, Kafka: f.Kafka, MySQL: f.MySQL, Namespace: f.Namespace, Lanes: f.Lanes}
}

// serviceFlags are shared by serve and dev.
type serviceFlags struct {
	Listen        string        `default:"127.0.0.1:8080" placeholder:"HOST:PORT" help:"Address to answer on."`
	Deduct        string        `default:"auto" enum:"auto,lua,lock" help:"How batches are decided: lua, lock, or auto, which takes the lock while Redis refuses scripts."`
	AckTimeout    time.Duration `default:"2s" help:"How long a change waits to be logged before it is answered 202."`
	OutboxBytes   int64         `default:"16777216" help:"Unlogged bytes that a lane may hold before changes are answered 503."`
	ApplyRate     int           `default:"5000" help:"Events a second that this process writes to the books; 0 for no limit."`
	RecoveryRate  int           `default:"20000" help:"The same, for lanes whose rebuild waits; 0 for no limit."`
	AuditInterval time.Duration `default:"5m" help:"How often a consumer audits the items' counters; 0 for never."`
	WebhookURL    string        `name:"webhook-url" placeholder:"URL" help:"Where consumers post every event of the feed."`
	WebhookSecret string        `placeholder:"SECRET" help:"The base64 key that signs webhooks."`
	LogLevel      slog.Level    `default:"info" placeholder:"LEVEL" help:"debug, info, warn or error."`
	LogFormat     string        `default:"text" enum:"text,json" help:"text or json."`
	AccessLog     bool          `help:"Log a line for every request."`
	MetricsListen string        `placeholder:"HOST:PORT" help:"A second address, on which /metrics needs no credential."`

	gateFlags `embed:""`

	webhooks service.Receiver
}

func (f *serviceFlags) check() error {
	_, _, listenErr := net.SplitHostPort(f.Listen)
	switch {
	case listenErr != nil:
		return fmt.Errorf("--listen must be HOST:PORT: %w", listenErr)
	case f.AckTimeout <= 0 || f.AckTimeout > time.Minute:
		return errors.New("--ack-timeout must be above 0 and at most 1m")
	case f.OutboxBytes < 1024:
		return errors.New("--outbox-bytes must be at least 1024")
	case f.ApplyRate < 0:
		return errors.New("--apply-rate must not be negative")
	case f.RecoveryRate < 0:
		return errors.New("--recovery-rate must not be negative")
	case f.AuditInterval != 0 && f.AuditInterval < time.Second:
		return errors.New("--audit-interval must be at least 1s, or 0")
	}
	if f.WebhookURL != "" {
		sender, err := webhook.New(f.WebhookURL, f.WebhookSecret)
		if err != nil {
			return err
		}
		f.webhooks = sender
	}
	return f.gateFlags.check()
}

func (f *serviceFlags) config(roles service.Roles, log io.Writer) app.Config {
	options := &slog.HandlerOptions{Level: f.LogLevel}
	var handler slog.Handler = slog.NewTextHandler(log, options)
	if f.LogFormat == "json" {
		handler = slog.NewJSONHandler(log, options)
	}
	config := app.Config{
		Config: service.Config{
			Roles: roles, ApplyRate: f.ApplyRate, RecoveryRate: f.RecoveryRate, AuditInterval: f.AuditInterval, Webhooks: f.webhooks, Logger: slog.New(handler),
		},
		Deduct: stock.Path(f.Deduct), AckTimeout: f.AckTimeout, OutboxBytes: f.OutboxBytes, MetricsListen: f.MetricsListen, AccessLog: f.AccessLog,
	}
	f.fill(&config)
	return config
}

func (f *serviceFlags) listen(ctx context.Context) (net.Listener, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", f.Listen)
	if err != nil {
		return nil, fmt.Errorf("--listen: %w", err)
	}
	return listener, nil
}
