package api

import (
	"strconv"

	"github.com/gin-gonic/gin"

	"flashsale/internal/auth"
	"flashsale/internal/sale"
	"flashsale/limiter"
)

// handler answers, or returns the error to answer with.
type handler func(c *gin.Context, caller auth.Caller) error

// gate lets in callers of at least a role.
func (s *server) gate(least auth.Role, h handler) gin.HandlerFunc {
	return func(c *gin.Context) {
		caller, err := s.admit(c, least)
		if err == nil {
			err = h(c, caller)
		}
		if err != nil {
			s.fail(c, err)
		}
	}
}

func (s *server) admit(c *gin.Context, least auth.Role) (caller auth.Caller, err error) {
	if least < auth.Backend {
		if err := limited(c, s.Limiter.AllowGlobal()); err != nil || least == auth.Anonymous {
			return caller, err
		}
	}
	caller, err = s.Auth.Identify(c.GetHeader("Authorization"))
	switch {
	case err != nil:
		return caller, sale.Refuse(sale.Unauthorized, "%v", err)
	case caller.Role == auth.Anonymous:
		return caller, sale.Refuse(sale.Unauthorized, "send a credential as Authorization: Bearer")
	case caller.Role < least:
		return caller, sale.Refuse(sale.Forbidden, "this credential may not use this route")
	}
	return caller, nil
}

func limited(c *gin.Context, decision limiter.Decision) error {
	if decision.Allowed {
		return nil
	}
	c.Header("Retry-After", strconv.Itoa(int(decision.RetryAfter.Seconds())+1))
	return sale.Refuse(sale.RateLimited, "the %s rate limit is reached", decision.Policy)
}
