package repo

import (
	"context"

	"gorm.io/gorm"
)

// LockWaits counts the transactions that wait for an InnoDB row lock at this moment, in any of the server's databases.
func (b *Books) LockWaits(ctx context.Context) (waits int64, err error) {
	if b.embedded {
		return 0, nil
	}
	err = b.query(ctx, func(db *gorm.DB) error {
		if db.Raw("SELECT COUNT(*) FROM information_schema.innodb_trx WHERE trx_state = 'LOCK WAIT'").Row().Scan(&waits) == nil {
			return nil
		}
		// That needs the PROCESS privilege. This counter does not, but it can drift.
		return db.Raw("SHOW GLOBAL STATUS LIKE 'Innodb_row_lock_current_waits'").Row().Scan(new(string), &waits)
	})
	return waits, err
}
