-- The MySQL migration of the same number explains the changes.

-- +goose Up
ALTER TABLE orders  ADD COLUMN platform_discount_amount INTEGER NOT NULL DEFAULT 0;
ALTER TABLE orders  ADD COLUMN placed_platform_discount INTEGER NOT NULL DEFAULT 0;
ALTER TABLE refunds ADD COLUMN subsidy                  INTEGER NOT NULL DEFAULT 0;

CREATE INDEX payments_paid ON payments (paid_at, id, part, merchant_id, promotion_id, currency, amount);
CREATE INDEX refunds_finished ON refunds (finished_at, created_at, status, merchant_id, promotion_id, currency, amount);

CREATE TABLE statement_entries (
    merchant_id TEXT    NOT NULL,
    currency    TEXT    NOT NULL,
    booked_at   INTEGER NOT NULL,
    refund_id   INTEGER NOT NULL,
    order_id    INTEGER NOT NULL,
    amount      INTEGER NOT NULL,
    subsidy     INTEGER NOT NULL,
    PRIMARY KEY (merchant_id, currency, booked_at, refund_id, order_id)
) WITHOUT ROWID;

INSERT INTO statement_entries
SELECT merchant_id, currency, finished_at, 0, id, amount, 0 FROM orders NOT INDEXED WHERE status = 'CONFIRMED'
UNION ALL
SELECT merchant_id, currency, created_at, id, 0, amount, 0 FROM refunds WHERE reason = 'after_sale';

INSERT INTO counters VALUES ('statements_closed', 0);
