-- Each statement is skipped, or changes nothing, if a start that was cut short has run it.

-- +goose NO TRANSACTION
-- +goose Up

-- grace is in milliseconds. An order keeps the grace that its campaign had when it was placed.
SET @statement = IF(EXISTS (SELECT 1 FROM information_schema.columns WHERE table_schema = DATABASE() AND table_name = 'orders' AND column_name = 'grace'),
    'DO 0', 'ALTER TABLE orders ADD COLUMN grace BIGINT NOT NULL DEFAULT 0');
PREPARE change_table FROM @statement;
EXECUTE change_table;

UPDATE orders FORCE INDEX (orders_status)
SET grace = COALESCE((SELECT 1000 * pay_grace_seconds FROM promotions WHERE promotions.id = promotion_id), 0) WHERE status = 'UNPAID';

-- Reports on the attempts up to reversed_attempt are out of date. A succeeded_attempt of 0 stands for the last attempt.
SET @statement = IF(EXISTS (SELECT 1 FROM information_schema.columns WHERE table_schema = DATABASE() AND table_name = 'refunds' AND column_name = 'reversals'),
    'DO 0', 'ALTER TABLE refunds
    ADD COLUMN reversals         BIGINT NOT NULL DEFAULT 0,
    ADD COLUMN reversed_attempt  BIGINT NOT NULL DEFAULT 0,
    ADD COLUMN succeeded_attempt BIGINT NOT NULL DEFAULT 0');
PREPARE change_table FROM @statement;
EXECUTE change_table;
DEALLOCATE PREPARE change_table;

-- A node of release 50151c6 left these columns blank in what it wrote after migration 00007.
UPDATE payments FORCE INDEX (payments_promotion) SET
    merchant_id  = (SELECT merchant_id  FROM orders WHERE orders.id = order_id),
    currency     = (SELECT currency     FROM orders WHERE orders.id = order_id),
    promotion_id = (SELECT promotion_id FROM orders WHERE orders.id = order_id)
WHERE promotion_id = 0 AND EXISTS (SELECT 1 FROM orders WHERE orders.id = order_id);

UPDATE refunds FORCE INDEX (refunds_received)
SET received_at = COALESCE((SELECT MIN(received_at) FROM payments WHERE payments.id = payment_id), 0) WHERE received_at = 0;

-- Holds are kept after they end, since a late task must reach the outcome that a punctual one would have.
CREATE TABLE IF NOT EXISTS deadline_holds (
    id          BIGINT        NOT NULL AUTO_INCREMENT PRIMARY KEY,
    cause       VARBINARY(16) NOT NULL,
    actor       VARCHAR(200)  NOT NULL,
    reason      VARCHAR(500)  NOT NULL,
    started_at  BIGINT        NOT NULL,
    ends_at     BIGINT        NOT NULL,
    planned_end BIGINT        NOT NULL, -- after ends_at, if the hold was cut short
    covers      BIGINT        NOT NULL, -- it holds the orders and teams that were made up to this time
    KEY deadline_holds_end (ends_at)
) ENGINE = InnoDB CHARSET = utf8mb4 COLLATE = utf8mb4_bin;

-- A row to lock while holds are changed.
INSERT IGNORE INTO counters VALUES ('holds', 0);

CREATE TABLE IF NOT EXISTS nodes (
    id          VARBINARY(32) NOT NULL PRIMARY KEY,
    seen_at     BIGINT        NOT NULL,
    clear_until BIGINT        NOT NULL -- it has answered every payment notice from before this time; 0 once it has stopped
) ENGINE = InnoDB;

-- Earlier releases have no heartbeat, so the outage of this upgrade counts from their last event or task.
INSERT IGNORE INTO nodes VALUES ('an earlier release', GREATEST(
    COALESCE((SELECT occurred_at FROM events ORDER BY id DESC LIMIT 1), 0),
    COALESCE((SELECT MAX(due_at) FROM trigger_tasks WHERE state = 'DONE'), 0)), 0);
