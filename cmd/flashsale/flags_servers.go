package main

import (
	"errors"
	"fmt"
	"net"
	"regexp"
	"strings"

	"flashsale/internal/app"
	"flashsale/internal/sale"
	"flashsale/mq"
	"flashsale/repo"
	"flashsale/stock"
)

// serverFlags say where the real stores are, and how to be let in.
type serverFlags struct {
	Redis     string   `secret:"" default:"redis://127.0.0.1:6379" placeholder:"URL" help:"Redis: redis://, rediss://, redis+sentinel:// or redis+cluster://."`
	Kafka     []string `default:"127.0.0.1:9092" placeholder:"HOST:PORT" help:"Kafka brokers, separated by commas."`
	MySQL     string   `secret:"" name:"mysql" placeholder:"DSN" help:"MySQL, as user:password@tcp(127.0.0.1:3306)/flashsale. Required."`
	Namespace string   `default:"flashsale" help:"Prefix of the Redis keys, and name of the topic and the consumer group."`
	Lanes     int      `help:"Number of lanes, 1 to 1024. The first migration fixes it, at 16 unless given."`

	accessFlags `embed:"" group:"Passwords and TLS"`

	// check makes this of the flags above.
	checked app.Servers
}

type accessFlags struct {
	RedisPassword string   `secret:"" placeholder:"PASSWORD" help:"Redis's password, in place of the URL's."`
	RedisTLS      tlsFlags `embed:"" prefix:"redis-" set:"server=Redis"`

	MySQLPassword string   `secret:"" name:"mysql-password" placeholder:"PASSWORD" help:"MySQL's password, for a DSN that has none."`
	MySQLTLS      tlsFlags `embed:"" prefix:"mysql-" set:"server=MySQL"`

	KafkaSASL     string   `name:"kafka-sasl" placeholder:"MECHANISM" help:"How to log in to Kafka: plain, scram-sha-256 or scram-sha-512."`
	KafkaUser     string   `placeholder:"USER" help:"The user for --kafka-sasl."`
	KafkaPassword string   `secret:"" placeholder:"PASSWORD" help:"The password for --kafka-sasl."`
	KafkaTLS      tlsFlags `embed:"" prefix:"kafka-" set:"server=Kafka"`
}

// A namespace must be a valid topic name, and bring no hash tag of its own into Redis keys.
var validNamespace = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9._-]{0,99}$`)

func (f *serverFlags) check() (err error) {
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
	if err := stock.CheckURL(f.Redis); err != nil {
		return fmt.Errorf("--redis: %w", err)
	}
	s := &f.checked
	*s = app.Servers{Redis: f.Redis, RedisAccess: stock.Access{Password: f.RedisPassword}, Namespace: f.Namespace, Lanes: f.Lanes}
	if s.Kafka, err = parseEach(f.Kafka, parseBroker); err != nil {
		return err
	}
	if s.RedisAccess.TLS, err = f.RedisTLS.config("--redis"); err != nil {
		return err
	}
	if s.KafkaAccess, err = f.kafkaAccess(); err != nil {
		return err
	}
	s.MySQL, err = f.completeDSN("--mysql", f.MySQL)
	return err
}

func (f *serverFlags) servers() app.Servers { return f.checked }

// parseBroker does not quote what it refuses, which may be a URL with a password.
func parseBroker(text string) (string, error) {
	if _, port, err := net.SplitHostPort(text); err != nil || port == "" || strings.Trim(port, "0123456789") != "" || strings.ContainsAny(text, "@/") {
		return "", errors.New("--kafka takes brokers as HOST:PORT, separated by commas; a login goes in --kafka-user and --kafka-password")
	}
	return text, nil
}

func (f *accessFlags) kafkaAccess() (access mq.Access, err error) {
	if f.KafkaSASL != "" || f.KafkaUser != "" || f.KafkaPassword != "" {
		if f.KafkaSASL == "" || f.KafkaUser == "" || f.KafkaPassword == "" {
			return access, errors.New("--kafka-sasl, --kafka-user and --kafka-password go together")
		}
		if access.SASL, err = mq.NewSASL(f.KafkaSASL, f.KafkaUser, f.KafkaPassword); err != nil {
			return access, fmt.Errorf("--kafka-sasl: %w", err)
		}
	}
	access.TLS, err = f.KafkaTLS.config("--kafka")
	return access, err
}

// completeDSN adds MySQL's password and TLS settings to the DSN that a flag gave.
func (f *accessFlags) completeDSN(flag, dsn string) (string, error) {
	secure, err := f.MySQLTLS.config("--mysql")
	if err != nil {
		return "", err
	}
	if dsn, err = repo.CompleteDSN(dsn, f.MySQLPassword, secure); err != nil {
		return "", fmt.Errorf("%s: %w", flag, err)
	}
	return dsn, nil
}
