-- Nodes of the release before go on selling during and after this, so each new column has a default.
-- Each statement is skipped if a start that was cut short has run it.

-- +goose NO TRANSACTION
-- +goose Up

-- The placed_ amounts are the checkout's, by which a repeat of it is known.
SET @statement = IF(EXISTS (SELECT 1 FROM information_schema.columns WHERE table_schema = DATABASE() AND table_name = 'orders' AND column_name = 'shipping_amount'),
    'DO 0', 'ALTER TABLE orders
    ADD COLUMN shipping_amount   BIGINT NOT NULL DEFAULT 0,
    ADD COLUMN discount_amount   BIGINT NOT NULL DEFAULT 0,
    ADD COLUMN placed_shipping   BIGINT NOT NULL DEFAULT 0,
    ADD COLUMN placed_discount   BIGINT NOT NULL DEFAULT 0,
    ADD COLUMN refunded_amount   BIGINT NOT NULL DEFAULT 0,
    ADD COLUMN returned_quantity BIGINT NOT NULL DEFAULT 0');
PREPARE change_table FROM @statement;
EXECUTE change_table;

SET @statement = IF(EXISTS (SELECT 1 FROM information_schema.statistics WHERE table_schema = DATABASE() AND index_name = 'orders_created'),
    'DO 0', 'ALTER TABLE orders
    ADD KEY orders_created (created_at),
    ADD KEY orders_merchant_created (merchant_id, created_at)');
PREPARE change_table FROM @statement;
EXECUTE change_table;

-- A payment has a row for each of its orders. Each has a part 0, so the key still admits an id once.
-- The campaign, merchant and currency are the order's, so that the ledger reads only an index.
SET @statement = IF(EXISTS (SELECT 1 FROM information_schema.columns WHERE table_schema = DATABASE() AND table_name = 'payments' AND column_name = 'part'),
    'DO 0', 'ALTER TABLE payments
    ADD COLUMN part         INT            NOT NULL DEFAULT 0,
    ADD COLUMN paid_at      BIGINT         NOT NULL DEFAULT 0,
    ADD COLUMN promotion_id BIGINT         NOT NULL DEFAULT 0,
    ADD COLUMN merchant_id  VARBINARY(512) NOT NULL DEFAULT '''',
    ADD COLUMN currency     VARBINARY(3)   NOT NULL DEFAULT '''',
    DROP PRIMARY KEY, ADD PRIMARY KEY (id, part)');
PREPARE change_table FROM @statement;
EXECUTE change_table;

UPDATE payments SET
    merchant_id  = (SELECT merchant_id  FROM orders WHERE orders.id = order_id),
    currency     = (SELECT currency     FROM orders WHERE orders.id = order_id),
    promotion_id = (SELECT promotion_id FROM orders WHERE orders.id = order_id)
WHERE promotion_id = 0 AND EXISTS (SELECT 1 FROM orders WHERE orders.id = order_id);

SET @statement = IF(EXISTS (SELECT 1 FROM information_schema.statistics WHERE table_schema = DATABASE() AND index_name = 'payments_order'),
    'DO 0', 'ALTER TABLE payments
    ADD KEY payments_order (order_id),
    ADD KEY payments_received (received_at, id, part, currency, amount),
    ADD KEY payments_merchant (merchant_id, received_at, id, part, currency, amount),
    ADD KEY payments_promotion (promotion_id, received_at, id, part, currency, amount)');
PREPARE change_table FROM @statement;
EXECUTE change_table;

-- received_at is the payment's. Only an after-sale refund has a refund_no, so a part still has one other at most.
SET @statement = IF(EXISTS (SELECT 1 FROM information_schema.columns WHERE table_schema = DATABASE() AND table_name = 'refunds' AND column_name = 'refund_no'),
    'DO 0', 'ALTER TABLE refunds
    ADD COLUMN received_at BIGINT         NOT NULL DEFAULT 0,
    ADD COLUMN refund_no   VARBINARY(512) NOT NULL DEFAULT '''',
    ADD COLUMN quantity    BIGINT         NOT NULL DEFAULT 0,
    ADD COLUMN restock     BOOLEAN        NOT NULL DEFAULT FALSE,
    ADD COLUMN restocked   BIGINT         NOT NULL DEFAULT 0,
    ADD COLUMN note        VARCHAR(500)   NOT NULL DEFAULT ''''');
PREPARE change_table FROM @statement;
EXECUTE change_table;

UPDATE refunds SET received_at = COALESCE((SELECT MIN(received_at) FROM payments WHERE payments.id = payment_id), 0) WHERE received_at = 0;

SET @statement = IF(EXISTS (SELECT 1 FROM information_schema.statistics WHERE table_schema = DATABASE() AND index_name = 'refunds_part'),
    'DO 0', 'ALTER TABLE refunds
    DROP KEY refunds_payment,
    ADD UNIQUE KEY refunds_part (payment_id, order_no, refund_no),
    ADD KEY refunds_received (received_at, id, status, merchant_id, promotion_id, currency, amount),
    ADD KEY refunds_created (created_at),
    ADD KEY refunds_status_created (status, created_at),
    ADD KEY refunds_merchant_created (merchant_id, created_at),
    ADD KEY refunds_promotion_created (promotion_id, created_at)');
PREPARE change_table FROM @statement;
EXECUTE change_table;
DEALLOCATE PREPARE change_table;

-- It admits a number once, across all orders.
CREATE TABLE IF NOT EXISTS refund_numbers (
    refund_no VARBINARY(512) NOT NULL PRIMARY KEY
) ENGINE = InnoDB;
