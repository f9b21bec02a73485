-- +goose Up
CREATE TABLE archived_orders (
    lane INTEGER NOT NULL, id INTEGER NOT NULL, item_id TEXT NOT NULL, user_id TEXT NOT NULL, quantity INTEGER NOT NULL,
    status TEXT NOT NULL, restocked BOOLEAN NOT NULL, created_at DATETIME NOT NULL, expires_at DATETIME,
    payment_ref TEXT, key_digest TEXT NOT NULL, history TEXT NOT NULL,
    PRIMARY KEY (lane, id)
) WITHOUT ROWID;
