-- +goose NO TRANSACTION
-- +goose Up
-- The consumer's cursor. Every transaction of a lane moves it first, by compare-and-set.
CREATE TABLE IF NOT EXISTS lanes (
    lane SMALLINT NOT NULL,
    next_offset BIGINT NOT NULL,
    seq BIGINT NOT NULL,
    hash CHAR(40) CHARACTER SET ascii NOT NULL,
    -- A lane that was built from the books before this entry must be built again.
    rebuild_seq BIGINT NOT NULL,
    -- Why the consumer has stopped, or empty.
    halted VARCHAR(1000) NOT NULL,
    -- The entries through this one were applied, and have left the dedup table.
    pruned_seq BIGINT NOT NULL DEFAULT 0,
    PRIMARY KEY (lane)
) ENGINE = InnoDB COLLATE = utf8mb4_bin;
