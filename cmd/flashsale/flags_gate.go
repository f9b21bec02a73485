package main

import (
	"errors"

	"flashsale/internal/app"
	"flashsale/internal/auth"
	"flashsale/limiter"
)

// gateFlags say who gets in.
type gateFlags struct {
	AdminToken []string `placeholder:"TOKEN" help:"The operators' credential. Give two, separated by a comma, to rotate it."`
	APIKey     []string `name:"api-key" placeholder:"KEY" help:"The shop's back end's credential. Give two to rotate it."`
	RateGlobal float64  `help:"Requests a second for the whole instance; 0 for no limit."`
	RateUser   float64  `default:"200" help:"Requests a second for each buyer; 0 for no limit."`
}

func (f *gateFlags) check() error {
	if f.RateGlobal < 0 || f.RateUser < 0 {
		return errors.New("--rate-global and --rate-user must not be negative")
	}
	return nil
}

func (f *gateFlags) fill(config *app.Config) {
	config.Auth = auth.Config{AdminTokens: f.AdminToken, APIKeys: f.APIKey, Log: config.Logger}
	config.Limits = limiter.Config{Global: f.RateGlobal, User: f.RateUser}
}
