package client

import (
	"cmp"
	"errors"
	"net/http"
	"time"

	"flashsale/internal/wire"
)

var (
	// ErrNotDurable comes with the body of a 202: the change is made in Redis and may yet be lost.
	ErrNotDurable = errors.New("the change is made but not yet logged")
	// ErrNoAnswer means that the request may or may not have taken effect.
	ErrNoAnswer = errors.New("no answer from the service")
)

// Error is an answer of 300 or above. Code is empty if it came from something other than the service.
type Error struct {
	wire.Problem
	RetryAfter time.Duration
}

func (e *Error) Error() string {
	if e.Code == "" {
		return e.Detail
	}
	return cmp.Or(e.Detail, e.Title) + " (" + e.Code + ")"
}

// Code gives the service's code for a refusal, such as "sold_out", and is empty for any other error.
func Code(err error) string {
	if refusal, ok := errors.AsType[*Error](err); ok {
		return refusal.Code
	}
	return ""
}

// Unsettled reports whether the same request should be sent again to learn its outcome.
func Unsettled(err error) bool {
	if refusal, ok := errors.AsType[*Error](err); ok {
		return refusal.Status == http.StatusTooManyRequests ||
			(refusal.Status >= http.StatusBadGateway && refusal.Status <= http.StatusGatewayTimeout)
	}
	return errors.Is(err, ErrNotDurable) || errors.Is(err, ErrNoAnswer)
}
