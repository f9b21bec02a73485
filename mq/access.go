package mq

import (
	"crypto/tls"
	"errors"
	"strings"

	"github.com/segmentio/kafka-go/sasl"
	"github.com/segmentio/kafka-go/sasl/plain"
	"github.com/segmentio/kafka-go/sasl/scram"
)

// Access is how to be let in by the brokers. The zero value is no TLS and no login.
type Access struct {
	TLS  *tls.Config
	SASL sasl.Mechanism
}

// NewSASL makes a login by the mechanism's name, in any case.
func NewSASL(mechanism, user, password string) (sasl.Mechanism, error) {
	var algorithm scram.Algorithm
	switch strings.ToLower(mechanism) {
	case "plain":
		return plain.Mechanism{Username: user, Password: password}, nil
	case "scram-sha-256":
		algorithm = scram.SHA256
	case "scram-sha-512":
		algorithm = scram.SHA512
	default:
		return nil, errors.New("the mechanism must be plain, scram-sha-256 or scram-sha-512")
	}
	login, err := scram.Mechanism(algorithm, user, password)
	if err != nil {
		// The library's own message would quote the password.
		return nil, errors.New("the user or the password has a character that SCRAM does not allow")
	}
	return login, nil
}
