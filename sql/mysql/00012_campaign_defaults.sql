-- Each statement is skipped, or does the same again, if a start that was cut short has run it.

-- +goose NO TRANSACTION
-- +goose Up

-- once_flagged is whether the campaign has been sent to review for a flagged SKU.
-- zone_assumed is whether time_zone is a default that may not be meant, so that a repeat must name one.
SET @statement = IF(EXISTS (SELECT 1 FROM information_schema.columns WHERE table_schema = DATABASE() AND table_name = 'promotions' AND column_name = 'pay_grace_seconds'),
    'DO 0', 'ALTER TABLE promotions
    ADD COLUMN pay_grace_seconds BIGINT  NOT NULL DEFAULT 0,
    ADD COLUMN paused_by_ops     BOOLEAN NOT NULL DEFAULT FALSE,
    ADD COLUMN once_flagged      BOOLEAN NOT NULL DEFAULT FALSE,
    ADD COLUMN zone_assumed      BOOLEAN NOT NULL DEFAULT FALSE');
PREPARE change_table FROM @statement;
EXECUTE change_table;

SET @statement = IF(EXISTS (SELECT 1 FROM information_schema.columns WHERE table_schema = DATABASE() AND table_name = 'platform_sales' AND column_name = 'zone_assumed'),
    'DO 0', 'ALTER TABLE platform_sales ADD COLUMN zone_assumed BOOLEAN NOT NULL DEFAULT FALSE');
PREPARE change_table FROM @statement;
EXECUTE change_table;

SET @statement = IF(EXISTS (SELECT 1 FROM information_schema.columns WHERE table_schema = DATABASE() AND table_name = 'goods' AND column_name = 'stopped_by_ops'),
    'DO 0', 'ALTER TABLE goods ADD COLUMN stopped_by_ops BOOLEAN NOT NULL DEFAULT FALSE');
PREPARE change_table FROM @statement;
EXECUTE change_table;
DEALLOCATE PREPARE change_table;

-- Until expires_at, the merchant's new campaigns with the SKU need review.
CREATE TABLE IF NOT EXISTS flagged_skus (
    merchant_id VARBINARY(512) NOT NULL,
    sku         VARBINARY(512) NOT NULL,
    expires_at  BIGINT         NOT NULL,
    PRIMARY KEY (merchant_id, sku)
) ENGINE = InnoDB;

-- The conditions on the id are for servers that run with sql_safe_updates.
UPDATE promotions SET pay_grace_seconds = LEAST(60, pay_timeout_seconds DIV 5) WHERE id > 0;

-- Nothing tells whether a stored UTC was chosen.
UPDATE promotions SET zone_assumed = TRUE WHERE time_zone = 'UTC' AND id > 0;
UPDATE platform_sales SET zone_assumed = TRUE WHERE time_zone = 'UTC' AND id > 0;

-- An event has only its actor's name. That is taken for ops if it names a key or a user of no merchant, and none of the
-- campaign's. The pause of a whole platform sale, and the pause that a rejection brings, are not pauses by ops.
UPDATE promotions AS p SET paused_by_ops = TRUE WHERE option_status = 'CAN_OPEN' AND NOT paused_by_sale AND id > 0 AND EXISTS (
    SELECT 1 FROM events e WHERE e.promotion_id = p.id AND e.team_id = 0 AND e.type = 'promotion.paused' AND e.occurred_at <> p.rejected_at
    AND NOT EXISTS (SELECT 1 FROM events l WHERE l.promotion_id = e.promotion_id AND l.team_id = 0 AND l.id > e.id AND l.type = 'promotion.resumed')
    AND e.actor IN (SELECT name FROM api_keys WHERE merchant_id = '' UNION SELECT name FROM users WHERE merchant_id = '' UNION SELECT 'admin')
    AND NOT EXISTS (SELECT 1 FROM api_keys k WHERE k.name = e.actor AND k.merchant_id = e.merchant_id)
    AND NOT EXISTS (SELECT 1 FROM users u WHERE u.name = e.actor AND u.merchant_id = e.merchant_id)
    AND NOT EXISTS (SELECT 1 FROM platform_sale_acts a WHERE a.sale_id = p.platform_sale_id AND a.acted_at = e.occurred_at AND a.actor = e.actor));

-- The SKUs of the campaigns that ops have rejected, paused or terminated, and that have not been approved or resumed since.
INSERT IGNORE INTO flagged_skus (merchant_id, sku, expires_at)
SELECT stops.merchant_id, g.sku, MAX(stops.stopped_at) + 30 * 24 * 3600 * 1000 FROM (
    SELECT id, merchant_id, rejected_at AS stopped_at FROM promotions WHERE rejected_at <> 0 AND review <> 'APPROVED'
    UNION ALL
    SELECT p.id, p.merchant_id, e.occurred_at FROM promotions p STRAIGHT_JOIN events e ON e.promotion_id = p.id AND e.team_id = 0
    WHERE (e.type = 'promotion.paused' OR e.type = 'promotion.closed' AND p.close_cause = 'terminated')
    AND NOT EXISTS (SELECT 1 FROM events l WHERE l.promotion_id = e.promotion_id AND l.team_id = 0 AND l.id > e.id AND l.type IN ('promotion.resumed', 'promotion.approved'))
    AND e.actor IN (SELECT name FROM api_keys WHERE merchant_id = '' UNION SELECT name FROM users WHERE merchant_id = '' UNION SELECT 'admin')
    AND NOT EXISTS (SELECT 1 FROM api_keys k WHERE k.name = e.actor AND k.merchant_id = e.merchant_id)
    AND NOT EXISTS (SELECT 1 FROM users u WHERE u.name = e.actor AND u.merchant_id = e.merchant_id)
    AND NOT EXISTS (SELECT 1 FROM platform_sale_acts a WHERE a.sale_id = p.platform_sale_id AND a.acted_at = e.occurred_at AND a.actor = e.actor)
) stops JOIN goods g ON g.promotion_id = stops.id GROUP BY stops.merchant_id, g.sku;

-- A request with an Idempotency-Key has its reply kept for a day. These statements add the fields that earlier releases
-- did not write: a campaign's kind and review, a campaign's state, and the starts that a repeat has skipped.
UPDATE idempotent_replies SET reply = CONCAT('{"kind":"group_buy","review":"APPROVED",', SUBSTRING(reply, 2))
WHERE id > '' AND reply LIKE '{"id":%"option_status":%' AND reply NOT LIKE '%"review":%';

UPDATE idempotent_replies SET reply = REPLACE(REPLACE(REPLACE(REPLACE(reply,
    '"WAIT","option_status":"NOTHING","allowed_actions"',       '"WAIT","option_status":"NOTHING","state":"scheduled","allowed_actions"'),
    '"UNDERWAY","option_status":"CAN_CLOSE","allowed_actions"', '"UNDERWAY","option_status":"CAN_CLOSE","state":"selling","allowed_actions"'),
    '"END","option_status":"CAN_OPEN","allowed_actions"',       '"END","option_status":"CAN_OPEN","state":"paused","allowed_actions"'),
    '"END","option_status":"NOTHING","allowed_actions"',        '"END","option_status":"NOTHING","state":"final","allowed_actions"')
WHERE id > '' AND reply LIKE '{"%"merchant_id":%"option_status":%';

UPDATE idempotent_replies SET reply = CONCAT('{"skipped":[],', SUBSTRING(reply, 2)) WHERE id > '' AND reply LIKE '{"items":%"series_id":%}]}';
