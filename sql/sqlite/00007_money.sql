-- The MySQL migration of the same number explains the columns.

-- +goose Up
ALTER TABLE orders ADD COLUMN shipping_amount   INTEGER NOT NULL DEFAULT 0;
ALTER TABLE orders ADD COLUMN discount_amount   INTEGER NOT NULL DEFAULT 0;
ALTER TABLE orders ADD COLUMN placed_shipping   INTEGER NOT NULL DEFAULT 0;
ALTER TABLE orders ADD COLUMN placed_discount   INTEGER NOT NULL DEFAULT 0;
ALTER TABLE orders ADD COLUMN refunded_amount   INTEGER NOT NULL DEFAULT 0;
ALTER TABLE orders ADD COLUMN returned_quantity INTEGER NOT NULL DEFAULT 0;
CREATE INDEX orders_created ON orders (created_at);
CREATE INDEX orders_merchant_created ON orders (merchant_id, created_at);

ALTER TABLE payments RENAME TO whole_payments;
CREATE TABLE payments (
    id           TEXT    NOT NULL,
    order_id     INTEGER NOT NULL,
    amount       INTEGER NOT NULL,
    received_at  INTEGER NOT NULL,
    part         INTEGER NOT NULL DEFAULT 0,
    paid_at      INTEGER NOT NULL DEFAULT 0,
    promotion_id INTEGER NOT NULL DEFAULT 0,
    merchant_id  TEXT    NOT NULL DEFAULT '',
    currency     TEXT    NOT NULL DEFAULT '',
    PRIMARY KEY (id, part)
) WITHOUT ROWID;
INSERT INTO payments (id, order_id, amount, received_at, promotion_id, merchant_id, currency)
SELECT p.id, p.order_id, p.amount, p.received_at, COALESCE(o.promotion_id, 0), COALESCE(o.merchant_id, ''), COALESCE(o.currency, '')
FROM whole_payments p LEFT JOIN orders o ON o.id = p.order_id;
DROP TABLE whole_payments;
CREATE INDEX payments_order ON payments (order_id);
CREATE INDEX payments_received ON payments (received_at, id, part, currency, amount);
CREATE INDEX payments_merchant ON payments (merchant_id, received_at, id, part, currency, amount);
CREATE INDEX payments_promotion ON payments (promotion_id, received_at, id, part, currency, amount);

ALTER TABLE refunds ADD COLUMN received_at INTEGER NOT NULL DEFAULT 0;
ALTER TABLE refunds ADD COLUMN refund_no   TEXT    NOT NULL DEFAULT '';
ALTER TABLE refunds ADD COLUMN quantity    INTEGER NOT NULL DEFAULT 0;
ALTER TABLE refunds ADD COLUMN restock     INTEGER NOT NULL DEFAULT 0;
ALTER TABLE refunds ADD COLUMN restocked   INTEGER NOT NULL DEFAULT 0;
ALTER TABLE refunds ADD COLUMN note        TEXT    NOT NULL DEFAULT '';
UPDATE refunds SET received_at = COALESCE((SELECT MIN(received_at) FROM payments WHERE payments.id = payment_id), 0);
DROP INDEX refunds_payment;
CREATE UNIQUE INDEX refunds_part ON refunds (payment_id, order_no, refund_no);
CREATE INDEX refunds_received ON refunds (received_at, id, status, merchant_id, promotion_id, currency, amount);
CREATE INDEX refunds_created ON refunds (created_at);
CREATE INDEX refunds_status_created ON refunds (status, created_at);
CREATE INDEX refunds_merchant_created ON refunds (merchant_id, created_at);
CREATE INDEX refunds_promotion_created ON refunds (promotion_id, created_at);

CREATE TABLE refund_numbers (
    refund_no TEXT NOT NULL PRIMARY KEY
) WITHOUT ROWID;
