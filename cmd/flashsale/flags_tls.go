package main

import (
	"bytes"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"os"
	"strings"
)

// tlsFlags are embedded once for each server, under its name.
type tlsFlags struct {
	TLS  bool   `name:"tls" help:"Reach ${server} over TLS. A CA or a client certificate implies it."`
	CA   string `name:"ca" placeholder:"FILE" help:"PEM file of the authorities that may sign ${server}'s certificate, in place of the system's."`
	Cert string `placeholder:"FILE" help:"PEM file of a client certificate for ${server}."`
	Key  string `placeholder:"FILE" help:"PEM file of that certificate's key, unless the certificate's file has it."`
}

// config is nil without TLS. It names no server, so each one is checked against the address that is dialled.
func (f tlsFlags) config(flag string) (*tls.Config, error) {
	if f == (tlsFlags{}) {
		return nil, nil
	}
	config := &tls.Config{MinVersion: tls.VersionTLS12}
	if f.CA != "" {
		authorities, err := readPEM(f.CA)
		if config.RootCAs = x509.NewCertPool(); err == nil && !config.RootCAs.AppendCertsFromPEM(authorities) {
			err = errors.New("the file has no PEM certificate")
		}
		if err != nil {
			return nil, fmt.Errorf("%s-ca: %w", flag, err)
		}
	}
	if f.Cert != "" || f.Key != "" {
		pair, err := f.keyPair()
		if err != nil {
			return nil, fmt.Errorf("%[1]s-cert and %[1]s-key: %[2]w", flag, err)
		}
		config.Certificates = []tls.Certificate{pair}
	}
	return config, nil
}

func (f tlsFlags) keyPair() (tls.Certificate, error) {
	if f.Cert == "" {
		return tls.Certificate{}, errors.New("a key needs its certificate")
	}
	certificate, err := readPEM(f.Cert)
	key := certificate
	if err == nil && f.Key != "" {
		key, err = readPEM(f.Key)
	}
	if err != nil {
		return tls.Certificate{}, err
	}
	return tls.X509KeyPair(certificate, key)
}

func readPEM(path string) ([]byte, error) {
	if strings.Contains(path, "-----BEGIN") {
		return nil, errors.New("give the file's path, not its content") // The error of opening it would quote a key.
	}
	text, err := os.ReadFile(path)
	return bytes.TrimPrefix(text, []byte("\uFEFF")), err
}
