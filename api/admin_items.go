package api

import (
	"cmp"
	"net/http"

	"github.com/gin-gonic/gin"
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"flashsale/internal/auth"
	"flashsale/internal/sale"
	"flashsale/service"
	"flashsale/stock"
)

// defaultChallenge is what "challenge": true means, in bits.
const defaultChallenge = 16

func (s *server) putItem(c *gin.Context, _ auth.Caller) error {
	id, idErr := itemID(c)
	var body struct {
		Stock        jsontext.Value `json:"stock"`
		Name         jsontext.Value `json:"name"`
		PerUserLimit jsontext.Value `json:"per_user_limit"`
		HoldSeconds  jsontext.Value `json:"hold_seconds"`
		StartsAt     jsontext.Value `json:"starts_at"`
		EndsAt       jsontext.Value `json:"ends_at"`
		Waves        jsontext.Value `json:"waves"`
		Challenge    jsontext.Value `json:"challenge"`
		Rehearsal    jsontext.Value `json:"rehearsal"`
	}
	r := fieldReader{cmp.Or(idErr, readBody(c, &body))}
	units := r.integer("stock", r.require("stock", body.Stock), 0, sale.MaxTotal)
	settings := sale.Settings{
		Name:         r.text("name", body.Name),
		PerUserLimit: r.integer("per_user_limit", body.PerUserLimit, 1, sale.MaxTotal),
		HoldSeconds:  r.integer("hold_seconds", body.HoldSeconds, 1, sale.MaxHoldSeconds),
		StartsAt:     r.time("starts_at", body.StartsAt),
		EndsAt:       r.time("ends_at", body.EndsAt),
		Waves:        r.waves(body.Waves),
		Challenge:    r.challenge(body.Challenge),
		Rehearsal:    r.boolean("rehearsal", body.Rehearsal),
	}
	if r.err != nil {
		return r.err
	}
	item, err := s.Service.PutItem(id, units, settings)
	return replyItemChange(c, &item, err)
}

func (r *fieldReader) waves(value jsontext.Value) (waves []sale.Wave) {
	var slices []struct {
		At    jsontext.Value `json:"at"`
		Stock jsontext.Value `json:"stock"`
	}
	if given(value) && json.Unmarshal(value, &slices, strictly) != nil {
		r.fail(sale.Invalid("waves", `must be a list such as [{"at": "2030-11-11T10:00:00Z", "stock": 100}]`))
	}
	for _, slice := range slices {
		waves = append(waves, sale.Wave{
			At:    r.time("waves.at", r.require("waves.at", slice.At)),
			Stock: r.integer("waves.stock", r.require("waves.stock", slice.Stock), 1, sale.MaxTotal),
		})
	}
	return waves
}

func (r *fieldReader) challenge(value jsontext.Value) int64 {
	switch value.Kind() {
	case 't':
		return defaultChallenge
	case 'f':
		return 0
	default:
		return r.integer("challenge", value, 1, sale.MaxChallenge)
	}
}

func replyItemChange(c *gin.Context, item *service.Item, err error) error {
	if err != nil {
		return err
	}
	status := http.StatusOK
	if item.Created {
		status = http.StatusCreated
	}
	replyChange(c, status, item.Receipt, new(item.View()))
	return nil
}

func (s *server) adjust(c *gin.Context, _ auth.Caller) error {
	id, idErr := itemID(c)
	key, keyErr := idempotencyKey(c)
	var body struct {
		Delta         jsontext.Value `json:"delta"`
		Reason        jsontext.Value `json:"reason"`
		ExpectedTotal jsontext.Value `json:"expected_total"`
	}
	r := fieldReader{cmp.Or(idErr, keyErr, readBody(c, &body))}
	adjustment := stock.Adjustment{
		ItemID: id, Key: key,
		Delta:  r.integer("delta", r.require("delta", body.Delta), -sale.MaxTotal, sale.MaxTotal),
		Reason: r.text("reason", body.Reason),
	}
	if given(body.ExpectedTotal) {
		adjustment.ExpectedTotal = new(r.integer("expected_total", body.ExpectedTotal, 0, sale.MaxTotal))
	}
	switch {
	case r.err != nil:
		return r.err
	case adjustment.Delta == 0:
		return sale.Invalid("delta", "must not be 0")
	case adjustment.Reason == "":
		return sale.Invalid("reason", "is required")
	}
	item, err := s.Service.Adjust(adjustment)
	return replyItemChange(c, &item, err)
}

func (s *server) setPhase(phase sale.Phase) handler {
	return func(c *gin.Context, _ auth.Caller) error {
		id, err := itemID(c)
		if err = cmp.Or(err, readBody(c, &struct{}{})); err != nil {
			return err
		}
		item, err := s.Service.SetPhase(id, phase)
		return replyItemChange(c, &item, err)
	}
}

func (s *server) adminItem(c *gin.Context, _ auth.Caller) error {
	id, err := itemID(c)
	if err != nil {
		return err
	}
	item, err := s.Service.Item(id)
	if err == nil {
		c.Header("Cache-Control", "no-store")
		reply(c, http.StatusOK, new(item.View()))
	}
	return err
}

func (s *server) listItems(c *gin.Context, _ auth.Caller) error {
	q := readQuery(c)
	request := q.page()
	if q.err != nil {
		return q.err
	}
	page, err := s.Service.Items(c.Request.Context(), request)
	if err == nil {
		c.Header("Cache-Control", "no-store")
		replyPage(c, page, (*service.Item).View)
	}
	return err
}
