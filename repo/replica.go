package repo

import (
	"context"
	"errors"
	"fmt"

	"gorm.io/gorm"
	"gorm.io/plugin/dbresolver"
)

// The resolver has a name and there is no global one, so only a query that asks for the replica gets it.
const replicaResolver = "replica"

// UseReplica sends searches to a read replica. It does not connect, since selling must start without
// one. Call it before the books are used.
func (b *Books) UseReplica(dsn string) error {
	pool, _, err := newPool(dsn)
	if err != nil {
		return err
	}
	b.replica = pool
	return b.db.Use(dbresolver.Register(dbresolver.Config{Replicas: []gorm.Dialector{dialectorOf(pool)}}, replicaResolver))
}

// search runs a read that may be out of date, in one snapshot of the replica if there is one.
func (b *Books) search(ctx context.Context, read func(tx *gorm.DB) error) error {
	return b.query(ctx, func(db *gorm.DB) error {
		if b.replica == nil {
			return b.snapshot(db, read)
		}
		err := b.snapshot(db.Clauses(dbresolver.Use(replicaResolver), dbresolver.Read), func(tx *gorm.DB) error {
			// The replica of another database, as after a move, would answer with a false "none".
			var ids []string
			if err := setting(tx, settingID).Pluck("setting", &ids).Error; err != nil {
				return err
			} else if len(ids) == 0 || ids[0] != b.ID() {
				return errors.New("it is not a copy of the books in --mysql")
			}
			return read(tx)
		})
		if err != nil {
			return fmt.Errorf("--mysql-replica: %w", err)
		}
		return nil
	})
}
