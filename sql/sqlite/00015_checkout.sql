-- The MySQL migration of the same number explains the columns.

-- +goose Up
ALTER TABLE orders ADD COLUMN timeout_task INTEGER NOT NULL DEFAULT 0;
ALTER TABLE orders ADD COLUMN buyer_turn   INTEGER;
UPDATE orders SET timeout_task = id WHERE status = 'UNPAID';

CREATE INDEX orders_timeout ON orders (timeout_task);
DROP INDEX orders_buyer;
CREATE UNIQUE INDEX orders_buyer ON orders (buyer_id, promotion_id, buyer_turn);
DROP TABLE buyers;
