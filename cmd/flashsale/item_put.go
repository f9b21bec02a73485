package main

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"time"

	"flashsale/internal/client"
	"flashsale/internal/wire"
)

// clearSetting is the value that removes a time or the waves.
const clearSetting = "none"

type itemPutCommand struct {
	Stock        *int64   `placeholder:"N" help:"Units for sale. Needed for a new item only."`
	Name         *string  `placeholder:"TEXT" help:"Name for people."`
	PerUserLimit *int64   `placeholder:"N" help:"Most units for one buyer; 0 for no limit."`
	HoldSeconds  *int64   `placeholder:"N" help:"Time to pay; 0 confirms a purchase at once."`
	StartsAt     string   `placeholder:"TIME" help:"When the sale opens, or none."`
	EndsAt       string   `placeholder:"TIME" help:"When the sale ends, or none."`
	Wave         []string `placeholder:"TIME=UNITS" sep:"none" help:"Hold units back until a time, or none. Repeat it for each wave; the list is replaced whole."`
	Challenge    *int64   `placeholder:"BITS" help:"Difficulty of the buyers' proof of work; 0 for none."`
	zoneFlag
	oneItem
}

func (*itemPutCommand) Help() string {
	return "Settings that no flag names stay as they are. The counters never change: use \"item add\" for that.\n\n" + examples(
		"item put sneaker-42 --stock 500 --per-user-limit 1 --hold-seconds 600",
		`item put sneaker-42 --starts-at "2030-11-11 10:00" --timezone Asia/Shanghai`,
		"item put sneaker-42 --wave 2030-11-11T12:00:00+08:00=200 --ends-at none",
	)
}

func (c *itemPutCommand) Validate() error {
	if err := c.applyFlags(&wire.PutItem{}); err != nil {
		return err
	}
	return c.clientFlags.Validate()
}

func (c *itemPutCommand) Run(ctx context.Context, s *streams) error {
	return c.act(ctx, s, func(ctx context.Context, id string) (wire.Item, error) {
		item, err := c.client.Item(ctx, id)
		switch isNew := client.Code(err) == "item_not_found"; {
		case isNew && c.Stock == nil:
			return item, fmt.Errorf("there is no item %q; give --stock to create it", id)
		case !isNew && err != nil:
			return item, err
		}
		body := wire.PutItem{Stock: item.InitialStock, Settings: item.Settings}
		if err := c.applyFlags(&body); err != nil {
			return item, err
		}
		item, err = c.client.PutItem(ctx, id, body)
		if client.Code(err) == "stock_conflict" {
			err = fmt.Errorf(`%w; leave out --stock, and change the stock with "flashsale item add"`, err)
		}
		return item, err
	})
}

func (c *itemPutCommand) applyFlags(body *wire.PutItem) error {
	setIfGiven(&body.Stock, c.Stock)
	setIfGiven(&body.Name, c.Name)
	setIfGiven(&body.PerUserLimit, c.PerUserLimit)
	setIfGiven(&body.HoldSeconds, c.HoldSeconds)
	setIfGiven(&body.Challenge, c.Challenge)
	if err := c.setTime(&body.StartsAt, "starts-at", c.StartsAt); err != nil {
		return err
	}
	if err := c.setTime(&body.EndsAt, "ends-at", c.EndsAt); err != nil {
		return err
	}
	if len(c.Wave) > 0 {
		body.Waves = nil
	}
	for _, text := range c.Wave {
		if text == clearSetting {
			continue
		}
		wave, err := c.parseWave(text)
		if err != nil {
			return err
		}
		body.Waves = append(body.Waves, wave)
	}
	return nil
}

func (c *itemPutCommand) setTime(setting **time.Time, flag, text string) (err error) {
	if text == clearSetting {
		*setting = nil
	} else if text != "" {
		*setting, err = c.parseTime(flag, text)
	}
	return err
}

func (c *itemPutCommand) parseWave(text string) (wire.Wave, error) {
	when, units, _ := strings.Cut(text, "=")
	stock, err := strconv.ParseInt(units, 10, 64)
	if err != nil || when == "" {
		return wire.Wave{}, fmt.Errorf("--wave %q is not TIME=UNITS, such as 2030-11-11T12:00:00Z=200", text)
	}
	at, err := c.parseTime("wave", when)
	if err != nil {
		return wire.Wave{}, err
	}
	return wire.Wave{At: *at, Stock: stock}, nil
}

func setIfGiven[T any](setting, flag *T) {
	if flag != nil {
		*setting = *flag
	}
}
