-- +goose NO TRANSACTION
-- +goose Up
-- Each index costs every insert. A search without a status therefore reads one range for each status.
CREATE TABLE IF NOT EXISTS orders (
    lane SMALLINT NOT NULL,
    id BIGINT NOT NULL,
    item_id VARBINARY(128) NOT NULL,
    user_id VARBINARY(128) NOT NULL,
    quantity INT NOT NULL,
    status ENUM('held', 'confirmed', 'cancelled', 'expired', 'refunded', 'rejected') NOT NULL,
    restocked BOOLEAN NOT NULL,
    created_at DATETIME(3) NOT NULL,
    expires_at DATETIME(3) NULL,
    payment_ref VARBINARY(255) NULL,
    key_digest VARBINARY(16) NOT NULL,
    -- The entries that changed the order, separated by commas.
    history VARBINARY(255) NOT NULL,
    PRIMARY KEY (lane, id),
    KEY orders_by_status (status, created_at),
    KEY orders_by_item (item_id, status, created_at),
    KEY orders_by_user (user_id, created_at),
    KEY orders_by_payment (payment_ref)
) ENGINE = InnoDB COLLATE = utf8mb4_bin;
