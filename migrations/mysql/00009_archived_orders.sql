-- +goose NO TRANSACTION
-- +goose Up
-- Closed items' orders, moved out of the way of the next sale's inserts. No row ever moves back.
CREATE TABLE IF NOT EXISTS archived_orders LIKE orders;
