-- +goose NO TRANSACTION
-- +goose Up
-- Ids are binary, since every collation makes some different ids equal.
CREATE TABLE IF NOT EXISTS items (
    lane SMALLINT NOT NULL,
    id VARBINARY(128) NOT NULL,
    name VARCHAR(255) NOT NULL,
    stock BIGINT NOT NULL,
    held BIGINT NOT NULL,
    sold BIGINT NOT NULL,
    total BIGINT NOT NULL,
    initial_stock BIGINT NOT NULL,
    phase ENUM('running', 'paused', 'closed') NOT NULL,
    settings VARBINARY(4096) NOT NULL,
    -- The entry that last changed the row.
    seq BIGINT NOT NULL,
    PRIMARY KEY (lane, id)
) ENGINE = InnoDB COLLATE = utf8mb4_bin;
