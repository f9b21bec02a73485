-- +goose NO TRANSACTION
-- +goose Up
-- What belongs to no lane is kept in lane 0, so that a sharding engine needs one rule for all tables.
CREATE TABLE IF NOT EXISTS settings (
    lane SMALLINT NOT NULL,
    name VARCHAR(64) CHARACTER SET ascii NOT NULL,
    setting VARCHAR(255) CHARACTER SET ascii NOT NULL,
    PRIMARY KEY (lane, name)
) ENGINE = InnoDB COLLATE = utf8mb4_bin;
