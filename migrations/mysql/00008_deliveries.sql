-- +goose NO TRANSACTION
-- +goose Up
-- How far webhooks have come: all entries through seq, and the first events_done events of the next.
CREATE TABLE IF NOT EXISTS deliveries (
    lane SMALLINT NOT NULL,
    seq BIGINT NOT NULL,
    events_done INT NOT NULL,
    PRIMARY KEY (lane)
) ENGINE = InnoDB COLLATE = utf8mb4_bin;
