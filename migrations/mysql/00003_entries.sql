-- +goose NO TRANSACTION
-- +goose Up
-- The dedup table, and the event feed: one row for each entry that was applied.
CREATE TABLE IF NOT EXISTS entries (
    lane SMALLINT NOT NULL,
    seq BIGINT NOT NULL,
    hash CHAR(40) CHARACTER SET ascii NOT NULL,
    format SMALLINT NOT NULL,
    created_at DATETIME(3) NOT NULL,
    event_count INT NOT NULL,
    body MEDIUMBLOB NOT NULL,
    PRIMARY KEY (lane, seq)
) ENGINE = InnoDB COLLATE = utf8mb4_bin;
