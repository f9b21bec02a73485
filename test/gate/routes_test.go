package gate

import (
	"net/http"
	"strings"

	"flashsale/internal/auth"
	"flashsale/test/shop"
)

// rule is who may use a route, and what they are answered: 200 unless it says otherwise.
type rule struct {
	least         auth.Role
	body, verdict string
}

// rules is written apart from the router, and must name all of its routes.
var rules = map[string]rule{
	"GET /healthz":                  {least: auth.Anonymous},
	"GET /readyz":                   {least: auth.Anonymous},
	"GET /openapi.yaml":             {least: auth.Anonymous},
	"GET /console":                  {least: auth.Anonymous, verdict: "302"},
	"GET /console/*file":            {least: auth.Anonymous},
	"GET /v1/solver.js":             {least: auth.Anonymous},
	"GET /v1/items/:item":           {least: auth.Anonymous},
	"GET /v1/items/:item/challenge": {least: auth.Buyer},
	"GET /v1/items/:item/orders":    {least: auth.Buyer},
	"POST /v1/items/:item/orders":   {least: auth.Buyer, body: `{"user_id": "ann"}`, verdict: "201"},
	"GET /v1/orders/:order":         {least: auth.Buyer},
	"POST /v1/orders/:order/cancel": {least: auth.Buyer},

	"POST /v1/orders/:order/confirm": {least: auth.Backend},
	"POST /v1/orders/:order/refund":  {least: auth.Backend, body: `{"restock": true}`},

	"GET /metrics":                           {least: auth.Admin},
	"GET /v1/admin/items":                    {least: auth.Admin},
	"GET /v1/admin/items/:item":              {least: auth.Admin},
	"PUT /v1/admin/items/:item":              {least: auth.Admin, body: `{"stock": 10, "name": "new"}`},
	"POST /v1/admin/items/:item/adjustments": {least: auth.Admin, body: `{"delta": 1, "reason": "found"}`},
	"POST /v1/admin/items/:item/pause":       {least: auth.Admin},
	"POST /v1/admin/items/:item/resume":      {least: auth.Admin},
	"POST /v1/admin/items/:item/close":       {least: auth.Admin},
	"GET /v1/admin/items/:item/audit":        {least: auth.Admin},
	"POST /v1/admin/stock-files":             {least: auth.Admin, body: "item_id,stock\nfrom-a-file,1\n"},
	"GET /v1/admin/hot-items":                {least: auth.Admin},
	"GET /v1/admin/answers":                  {least: auth.Admin},
	"GET /v1/admin/pipeline":                 {least: auth.Admin},
	"GET /v1/admin/orders":                   {least: auth.Admin},
	"GET /v1/admin/refunds":                  {least: auth.Admin},
	"GET /v1/admin/events":                   {least: auth.Admin},
	"GET /v1/admin/audit":                    {least: auth.Admin},
	"POST /v1/admin/audit/repair":            {least: auth.Admin},
	"GET /v1/admin/doctor":                   {least: auth.Admin},
	"POST /v1/admin/lanes/:lane/skip":        {least: auth.Admin, verdict: "invalid_state"},
}

// requestFor is a good request to a route, about an item or an order of the buyer ann.
func requestFor(route, item, order string, header http.Header) shop.Request {
	path := strings.NewReplacer(":item", item, ":order", order, ":lane", "0", "*file", "").Replace(route)
	if strings.HasPrefix(route, "GET /v1/items/:item/") {
		path += "?user_id=ann"
	}
	return shop.Request{Route: path, Body: rules[route].body, Keys: []string{"key"}, Header: header}
}
