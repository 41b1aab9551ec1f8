-- Each statement is skipped, or does the same again, if a start that was cut short has run it.

-- +goose NO TRANSACTION
-- +goose Up

SET @statement = IF(EXISTS (SELECT 1 FROM information_schema.columns WHERE table_schema = DATABASE() AND table_name = 'orders' AND column_name = 'platform_discount_amount'),
    'DO 0', 'ALTER TABLE orders
    ADD COLUMN platform_discount_amount BIGINT NOT NULL DEFAULT 0,
    ADD COLUMN placed_platform_discount BIGINT NOT NULL DEFAULT 0');
PREPARE change_table FROM @statement;
EXECUTE change_table;

SET @statement = IF(EXISTS (SELECT 1 FROM information_schema.columns WHERE table_schema = DATABASE() AND table_name = 'refunds' AND column_name = 'subsidy'),
    'DO 0', 'ALTER TABLE refunds ADD COLUMN subsidy BIGINT NOT NULL DEFAULT 0');
PREPARE change_table FROM @statement;
EXECUTE change_table;

-- These two find the rows of a provider's daily bill. Each has the columns of the other common filters.
SET @statement = IF(EXISTS (SELECT 1 FROM information_schema.statistics WHERE table_schema = DATABASE() AND index_name = 'payments_paid'),
    'DO 0', 'ALTER TABLE payments ADD KEY payments_paid (paid_at, id, part, merchant_id, promotion_id, currency, amount)');
PREPARE change_table FROM @statement;
EXECUTE change_table;

SET @statement = IF(EXISTS (SELECT 1 FROM information_schema.statistics WHERE table_schema = DATABASE() AND index_name = 'refunds_finished'),
    'DO 0', 'ALTER TABLE refunds ADD KEY refunds_finished (finished_at, created_at, status, merchant_id, promotion_id, currency, amount)');
PREPARE change_table FROM @statement;
EXECUTE change_table;
DEALLOCATE PREPARE change_table;

-- A row for each confirmed order, whose refund_id is 0, and for each after-sale refund, whose order_id is 0.
-- No row is ever changed. A line of a statement is the sum of one range of the key.
CREATE TABLE IF NOT EXISTS statement_entries (
    merchant_id VARBINARY(512) NOT NULL,
    currency    VARBINARY(3)   NOT NULL,
    booked_at   BIGINT         NOT NULL,
    refund_id   BIGINT         NOT NULL,
    order_id    BIGINT         NOT NULL,
    amount      BIGINT         NOT NULL,
    subsidy     BIGINT         NOT NULL,
    PRIMARY KEY (merchant_id, currency, booked_at, refund_id, order_id)
) ENGINE = InnoDB;

INSERT IGNORE INTO statement_entries
SELECT merchant_id, currency, finished_at, 0, id, amount, platform_discount_amount FROM orders IGNORE INDEX (orders_status) WHERE status = 'CONFIRMED';

INSERT IGNORE INTO statement_entries
SELECT merchant_id, currency, created_at, id, 0, amount, subsidy FROM refunds WHERE reason = 'after_sale';

-- No new entry is booked before this time.
INSERT IGNORE INTO counters VALUES ('statements_closed', 0);
