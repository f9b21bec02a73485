package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"flashsale/internal/app"
	"flashsale/mq"
	"flashsale/service"
)

// minMoveRate keeps the wait after a chunk well below the silence after which MySQL drops a snapshot.
const minMoveRate = 500

// booksCommands work on MySQL itself, not through a running service.
type booksCommands struct {
	Archive   archiveCommand   `cmd:"" help:"Move closed items' old orders to history, and prune the event feed."`
	MoveBooks moveBooksCommand `cmd:"" help:"Move the books to another database while the sale goes on."`
}

func (s *streams) say(format string, args ...any) { fmt.Fprintf(s.out, format+"\n", args...) }

// resumable explains an interruption, which loses no work.
func resumable(ctx context.Context, err error) error {
	if err != nil && ctx.Err() != nil {
		return errors.New("interrupted: run the same command to go on")
	}
	return err
}

type moveBooksCommand struct {
	To   string `secret:"" name:"to-mysql" placeholder:"DSN" help:"The new database, which must be empty at first. Required."`
	Rate int    `env:"-" default:"20000" help:"Rows and events a second that are copied, compared or applied; 0 for no limit."`

	serverFlags `embed:""`
}

func (*moveBooksCommand) Help() string {
	return `It copies each lane from --mysql, follows the log into the copy, and compares the two. Then it asks
you to restart the instances on the new database, and ends once none uses the old one.
If it is stopped, run it again: it goes on from where it was.

Example:
  flashsale move-books --mysql 'shop:secret@tcp(old:3306)/flashsale' --to-mysql 'shop:secret@tcp(new:3306)/flashsale'`
}

func (c *moveBooksCommand) Validate() (err error) {
	switch {
	case c.To == "":
		return errors.New("--to-mysql is required")
	case c.Rate != 0 && c.Rate < minMoveRate:
		return fmt.Errorf("--rate must be at least %d, or 0", minMoveRate)
	}
	if err = c.check(); err == nil {
		c.To, err = c.completeDSN("--to-mysql", c.To)
	}
	return err
}

func (c *moveBooksCommand) Run(ctx context.Context, s *streams) error {
	return resumable(ctx, app.MoveBooks(ctx, c.servers(), c.To, service.Mover{Pace: mq.NewPacer(c.Rate), Say: s.say}))
}

type archiveCommand struct {
	OlderThan  time.Duration `env:"-" default:"720h" help:"Orders and events that are younger than this stay."`
	Rate       int           `env:"-" default:"2000" help:"Rows a second; 0 for no limit."`
	NoWebhooks bool          `env:"-" help:"Prune events that no webhook has delivered, too: for a shop that uses none."`

	serverFlags `embed:""`
}

func (*archiveCommand) Help() string {
	return `Orders in history can still be found, exported and refunded. Pruned events are gone from the feed
for good. It uses only MySQL, may run during a sale, and can be stopped and run again.

Example:
  flashsale archive --older-than 2160h`
}

func (c *archiveCommand) Validate() error {
	switch {
	case c.OlderThan < 0:
		return errors.New("--older-than must not be negative")
	case c.Rate < 0:
		return errors.New("--rate must not be negative")
	}
	return c.check()
}

func (c *archiveCommand) Run(ctx context.Context, s *streams) error {
	archiver := service.Archiver{Before: time.Now().Add(-c.OlderThan), NoWebhooks: c.NoWebhooks, Pace: mq.NewPacer(c.Rate), Say: s.say}
	return resumable(ctx, app.Archive(ctx, c.servers(), archiver))
}
