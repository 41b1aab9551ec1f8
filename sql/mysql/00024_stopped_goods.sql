-- Each statement is skipped if a start that was cut short has run it.

-- +goose NO TRANSACTION
-- +goose Up

-- orders_cancelled_at is set if the SKU's stop also cancels its orders that are not confirmed.
SET @statement = IF(EXISTS (SELECT 1 FROM information_schema.columns WHERE table_schema = DATABASE() AND table_name = 'goods' AND column_name = 'stopped'),
    'DO 0', 'ALTER TABLE goods ADD COLUMN stopped BOOLEAN NOT NULL DEFAULT FALSE, ADD COLUMN orders_cancelled_at BIGINT NOT NULL DEFAULT 0');
PREPARE change_table FROM @statement;
EXECUTE change_table;

-- Orders look for stopped goods only in a campaign that has this flag.
SET @statement = IF(EXISTS (SELECT 1 FROM information_schema.columns WHERE table_schema = DATABASE() AND table_name = 'promotions' AND column_name = 'has_stopped_goods'),
    'DO 0', 'ALTER TABLE promotions ADD COLUMN has_stopped_goods BOOLEAN NOT NULL DEFAULT FALSE');
PREPARE change_table FROM @statement;
EXECUTE change_table;
DEALLOCATE PREPARE change_table;
