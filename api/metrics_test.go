package api

import (
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/gin-gonic/gin"
	"github.com/stretchr/testify/assert"

	"flashsale/internal/metrics"
	"flashsale/internal/sale"
)

// measuredPurchase returns a call that is measured as a purchase with this status.
func measuredPurchase(meter *metrics.Metrics, status int) func() {
	s := &server{Config: Config{Metrics: meter}}
	gin.SetMode(gin.ReleaseMode)
	r := gin.New()
	r.POST("/v1/items/:item/orders", s.measure, func(c *gin.Context) {
		if c.Status(status); status == http.StatusConflict {
			s.noteRefusal(c, status, sale.SoldOut)
		}
	})
	recorder, request := httptest.NewRecorder(), httptest.NewRequest(http.MethodPost, "/v1/items/a/orders", nil)
	return func() { r.ServeHTTP(recorder, request) }
}

func TestMeasuringAllocatesNothing(t *testing.T) {
	meter := metrics.New()
	for _, status := range []int{http.StatusCreated, http.StatusAccepted, http.StatusConflict} {
		assert.Zero(t, medianAllocations(measuredPurchase(meter, status)), status)
	}
	assert.Equal(t, map[string]int64{"ok": 1000, "accepted": 1000, "sold_out": 1000}, meter.Purchases())
}

func BenchmarkMeasure(b *testing.B) {
	purchase := measuredPurchase(metrics.New(), http.StatusConflict)
	for b.Loop() {
		purchase()
	}
}
