-- Each statement is skipped, or does the same again, if a start that was cut short has run it.

-- +goose NO TRANSACTION
-- +goose Up

-- timeout_task is the key of the order.timeout task that the order shares with those placed with it.
-- buyer_turn counts a buyer's orders in a campaign that limits each buyer, and is NULL in any other.
SET @statement = IF(EXISTS (SELECT 1 FROM information_schema.columns WHERE table_schema = DATABASE() AND table_name = 'orders' AND column_name = 'timeout_task'),
    'DO 0', 'ALTER TABLE orders ADD COLUMN timeout_task BIGINT NOT NULL DEFAULT 0, ADD COLUMN buyer_turn BIGINT');
PREPARE change_table FROM @statement;
EXECUTE change_table;

-- Each stored order that is unpaid has a task of its own, whose key is the order's id.
UPDATE orders FORCE INDEX (orders_status) SET timeout_task = id WHERE status = 'UNPAID';

SET @statement = IF(EXISTS (SELECT 1 FROM information_schema.statistics WHERE table_schema = DATABASE() AND index_name = 'orders_timeout'),
    'DO 0', 'ALTER TABLE orders
    ADD KEY orders_timeout (timeout_task),
    DROP KEY orders_buyer,
    ADD UNIQUE KEY orders_buyer (buyer_id, promotion_id, buyer_turn)');
PREPARE change_table FROM @statement;
EXECUTE change_table;
DEALLOCATE PREPARE change_table;

-- The table buyers is no longer used. Its rows were there only to be locked, and the unique buyer_turn does that job.
-- It stays, because the documented account lacks the DROP privilege.
