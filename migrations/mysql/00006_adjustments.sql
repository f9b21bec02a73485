-- +goose NO TRANSACTION
-- +goose Up
-- The idempotency keys of stock adjustments, for rebuilds. Their deltas and reasons are in the feed.
CREATE TABLE IF NOT EXISTS adjustments (
    lane SMALLINT NOT NULL,
    item_id VARBINARY(128) NOT NULL,
    key_digest VARBINARY(16) NOT NULL,
    request_digest VARBINARY(16) NOT NULL,
    PRIMARY KEY (lane, item_id, key_digest)
) ENGINE = InnoDB COLLATE = utf8mb4_bin;
