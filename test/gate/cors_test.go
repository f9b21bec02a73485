package gate

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"flashsale/test/shop"
)

func TestOnlyConfiguredSitesMayCallFromAPage(t *testing.T) {
	t.Parallel()
	const site, allowOrigin = "https://shop.example", "Access-Control-Allow-Origin"
	front, behind := open(t, "--cors-origins", "https://Shop.example:443/")
	behind.Put(t, "phone", 1, holding)
	preflight := func(origin string) shop.Request {
		return shop.Request{Route: "OPTIONS /v1/items/phone/orders", Header: shop.As("", "Origin", origin,
			"Access-Control-Request-Method", "POST", "Access-Control-Request-Headers", "authorization,challenge-proof,idempotency-key")}
	}

	allowed := expect(t, front, preflight(site), "204").Header
	assert.Equal(t, site, allowed.Get(allowOrigin))
	assert.Equal(t, "authorization,challenge-proof,idempotency-key", allowed.Get("Access-Control-Allow-Headers"))
	assert.Empty(t, allowed.Get("Access-Control-Allow-Credentials"))

	won := expect(t, front, purchase("phone", "ann", shop.As(shop.BuyerToken(t, "ann"), "Origin", site)), "201").Header
	assert.Equal(t, site, won.Get(allowOrigin))
	assert.Subset(t, strings.Split(won.Get("Access-Control-Expose-Headers"), ", "), []string{"Location", "Retry-After", "Idempotent-Replayed"})
	refused := expect(t, front, purchase("phone", "bob", shop.As("", "Origin", site)), "unauthorized").Header
	assert.Equal(t, site, refused.Get(allowOrigin), "a page can read a refusal")

	for _, other := range []string{"https://other.example", "http://shop.example", site + ".other.example"} {
		assert.Empty(t, front.Send(t, preflight(other)).Header.Get(allowOrigin), other)
		assert.Empty(t, expect(t, front, get("/v1/items/phone", shop.As("", "Origin", other)), "200").Header.Get(allowOrigin), other)
	}
	assert.Contains(t, expect(t, front, get("/v1/items/phone", nobody), "200").Header.Values("Vary"), "Origin", "a CDN keeps a copy for each site")
	assert.Empty(t, behind.Send(t, preflight(site)).Header.Get(allowOrigin), "no site is allowed by default")
}
