-- +goose Up
-- The tables of ../mysql up to the same version, which explains them, and the embedded log.
CREATE TABLE settings (lane INTEGER NOT NULL, name TEXT NOT NULL, setting TEXT NOT NULL, PRIMARY KEY (lane, name));

CREATE TABLE lanes (
    lane INTEGER NOT NULL, next_offset INTEGER NOT NULL, seq INTEGER NOT NULL, hash TEXT NOT NULL,
    rebuild_seq INTEGER NOT NULL, halted TEXT NOT NULL, pruned_seq INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (lane)
);

CREATE TABLE entries (
    lane INTEGER NOT NULL, seq INTEGER NOT NULL, hash TEXT NOT NULL, format INTEGER NOT NULL,
    created_at DATETIME NOT NULL, event_count INTEGER NOT NULL, body TEXT NOT NULL,
    PRIMARY KEY (lane, seq)
);

CREATE TABLE items (
    lane INTEGER NOT NULL, id TEXT NOT NULL, name TEXT NOT NULL, stock INTEGER NOT NULL, held INTEGER NOT NULL,
    sold INTEGER NOT NULL, total INTEGER NOT NULL, initial_stock INTEGER NOT NULL, phase TEXT NOT NULL,
    settings TEXT NOT NULL, seq INTEGER NOT NULL,
    PRIMARY KEY (lane, id)
);

CREATE TABLE orders (
    lane INTEGER NOT NULL, id INTEGER NOT NULL, item_id TEXT NOT NULL, user_id TEXT NOT NULL, quantity INTEGER NOT NULL,
    status TEXT NOT NULL, restocked BOOLEAN NOT NULL, created_at DATETIME NOT NULL, expires_at DATETIME,
    payment_ref TEXT, key_digest TEXT NOT NULL, history TEXT NOT NULL,
    PRIMARY KEY (lane, id)
) WITHOUT ROWID;
CREATE INDEX orders_by_status ON orders (status, created_at);
CREATE INDEX orders_by_item ON orders (item_id, status, created_at);
CREATE INDEX orders_by_user ON orders (user_id, created_at);
CREATE INDEX orders_by_payment ON orders (payment_ref);

CREATE TABLE adjustments (
    lane INTEGER NOT NULL, item_id TEXT NOT NULL, key_digest TEXT NOT NULL, request_digest TEXT NOT NULL,
    PRIMARY KEY (lane, item_id, key_digest)
);

CREATE TABLE refunds (
    lane INTEGER NOT NULL, order_id INTEGER NOT NULL, payment_ref TEXT NOT NULL, item_id TEXT NOT NULL, user_id TEXT NOT NULL,
    quantity INTEGER NOT NULL, reason TEXT NOT NULL, created_at DATETIME NOT NULL, seq INTEGER NOT NULL,
    PRIMARY KEY (lane, order_id, payment_ref)
);
CREATE INDEX refunds_by_time ON refunds (created_at);

CREATE TABLE deliveries (lane INTEGER NOT NULL, seq INTEGER NOT NULL, events_done INTEGER NOT NULL, PRIMARY KEY (lane));

CREATE TABLE log (lane INTEGER NOT NULL, position INTEGER NOT NULL, message BLOB NOT NULL, PRIMARY KEY (lane, position));
