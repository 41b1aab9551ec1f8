-- The MySQL migration of the same number explains the columns.

-- +goose Up
ALTER TABLE orders ADD COLUMN grace INTEGER NOT NULL DEFAULT 0;
UPDATE orders SET grace = COALESCE((SELECT 1000 * pay_grace_seconds FROM promotions WHERE promotions.id = promotion_id), 0) WHERE status = 'UNPAID';

ALTER TABLE refunds ADD COLUMN reversals         INTEGER NOT NULL DEFAULT 0;
ALTER TABLE refunds ADD COLUMN reversed_attempt  INTEGER NOT NULL DEFAULT 0;
ALTER TABLE refunds ADD COLUMN succeeded_attempt INTEGER NOT NULL DEFAULT 0;

UPDATE payments SET
    merchant_id  = (SELECT merchant_id  FROM orders WHERE orders.id = order_id),
    currency     = (SELECT currency     FROM orders WHERE orders.id = order_id),
    promotion_id = (SELECT promotion_id FROM orders WHERE orders.id = order_id)
WHERE promotion_id = 0 AND EXISTS (SELECT 1 FROM orders WHERE orders.id = order_id);
UPDATE refunds SET received_at = COALESCE((SELECT MIN(received_at) FROM payments WHERE payments.id = payment_id), 0) WHERE received_at = 0;

CREATE TABLE deadline_holds (
    id          INTEGER PRIMARY KEY AUTOINCREMENT,
    cause       TEXT    NOT NULL,
    actor       TEXT    NOT NULL,
    reason      TEXT    NOT NULL,
    started_at  INTEGER NOT NULL,
    ends_at     INTEGER NOT NULL,
    planned_end INTEGER NOT NULL,
    covers      INTEGER NOT NULL
);
CREATE INDEX deadline_holds_end ON deadline_holds (ends_at);

INSERT INTO counters VALUES ('holds', 0);

CREATE TABLE nodes (
    id          TEXT PRIMARY KEY,
    seen_at     INTEGER NOT NULL,
    clear_until INTEGER NOT NULL
);

INSERT INTO nodes VALUES ('an earlier release', MAX(
    COALESCE((SELECT occurred_at FROM events ORDER BY id DESC LIMIT 1), 0),
    COALESCE((SELECT MAX(due_at) FROM trigger_tasks WHERE state = 'DONE'), 0)), 0);
