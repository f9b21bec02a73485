-- +goose NO TRANSACTION
-- +goose Up
-- Payments that bought nothing.
CREATE TABLE IF NOT EXISTS refunds (
    lane SMALLINT NOT NULL,
    order_id BIGINT NOT NULL,
    payment_ref VARBINARY(255) NOT NULL,
    item_id VARBINARY(128) NOT NULL,
    user_id VARBINARY(128) NOT NULL,
    quantity INT NOT NULL,
    reason VARCHAR(32) CHARACTER SET ascii NOT NULL,
    created_at DATETIME(3) NOT NULL,
    seq BIGINT NOT NULL,
    PRIMARY KEY (lane, order_id, payment_ref),
    KEY refunds_by_time (created_at),
    KEY refunds_by_item (item_id, created_at)
) ENGINE = InnoDB COLLATE = utf8mb4_bin;
