package main

import (
	"context"
	"database/sql"
	"errors"

	"github.com/go-sql-driver/mysql"
)

var tables = []string{
	`CREATE TABLE items (id VARBINARY(128) PRIMARY KEY, total BIGINT NOT NULL, held BIGINT NOT NULL, per_user BIGINT NOT NULL,
		hold BIGINT NOT NULL, starts BIGINT NOT NULL, ends BIGINT NOT NULL, paused BOOLEAN NOT NULL)`,
	`CREATE TABLE orders (id BIGINT PRIMARY KEY, item_id VARBINARY(128) NOT NULL, user_id VARBINARY(128) NOT NULL,
		request VARBINARY(255) NOT NULL, quantity INT NOT NULL, created BIGINT NOT NULL, expires BIGINT NOT NULL,
		UNIQUE KEY (item_id, user_id, request))`,
}

// rowLockShop makes one transaction for each request, in turn on the item's row.
type rowLockShop struct{ db *sql.DB }

func openRowLock(ctx context.Context, c config) (shop, error) {
	options, err := mysql.ParseDSN(c.mysql)
	if err != nil {
		return nil, err
	}
	options.InterpolateParams = true // One round trip for each statement.
	db, err := sql.Open("mysql", options.FormatDSN())
	if err != nil {
		return nil, err
	}
	// More waiters on one row only add work for MySQL's deadlock detection.
	db.SetMaxOpenConns(16)
	db.SetMaxIdleConns(16)
	for _, table := range tables {
		if _, err := db.ExecContext(ctx, table); err != nil {
			return nil, err
		}
	}
	i := c.item
	_, err = db.ExecContext(ctx, "INSERT INTO items VALUES (?, ?, 0, ?, ?, ?, ?, ?)", i.ID, i.Total, i.Limit, i.Hold, i.Starts, i.Ends, i.Paused)
	return rowLockShop{db}, err
}

func (s rowLockShop) buy(ctx context.Context, p purchase) (verdict, error) {
	tx, err := s.db.BeginTx(ctx, nil)
	if err != nil {
		return verdict{}, err
	}
	defer func() { _ = tx.Rollback() }()
	var i item
	err = tx.QueryRow("SELECT total, held, per_user, hold, starts, ends, paused FROM items WHERE id = ? FOR UPDATE", p.item).
		Scan(&i.Total, &i.Held, &i.Limit, &i.Hold, &i.Starts, &i.Ends, &i.Paused)
	if errors.Is(err, sql.ErrNoRows) {
		return verdict{refusal: "item_not_found"}, nil
	} else if err != nil {
		return verdict{}, err
	}
	var units, first int64
	err = tx.QueryRow("SELECT COALESCE(SUM(quantity), 0), COALESCE(MAX(IF(request = ?, id, 0)), 0) FROM orders WHERE item_id = ? AND user_id = ?",
		p.key, p.item, p.User).Scan(&units, &first)
	if err != nil {
		return verdict{}, err
	}
	if first != 0 {
		v := verdict{id: first}
		err = tx.QueryRow("SELECT created, expires FROM orders WHERE id = ?", first).Scan(&v.created, &v.expires)
		return v, err
	}
	v := i.decide(p, units)
	if v.refusal != "" {
		return v, nil
	}
	if _, err = tx.Exec("UPDATE items SET held = held + ? WHERE id = ?", p.Quantity, p.item); err != nil {
		return v, err
	}
	if _, err = tx.Exec("INSERT INTO orders VALUES (?, ?, ?, ?, ?, ?, ?)", v.id, p.item, p.User, p.key, p.Quantity, v.created, v.expires); err != nil {
		return v, err
	}
	return v, tx.Commit()
}

func (s rowLockShop) books(ctx context.Context, itemID string) (units, orders int64, err error) {
	err = s.db.QueryRowContext(ctx, "SELECT held, (SELECT COUNT(*) FROM orders) FROM items WHERE id = ?", itemID).Scan(&units, &orders)
	return units, orders, err
}
