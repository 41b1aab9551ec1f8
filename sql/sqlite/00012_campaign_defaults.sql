-- The MySQL migration of the same number explains the columns and the statements.

-- +goose Up
ALTER TABLE promotions ADD COLUMN pay_grace_seconds INTEGER NOT NULL DEFAULT 0;
ALTER TABLE promotions ADD COLUMN paused_by_ops     INTEGER NOT NULL DEFAULT 0;
ALTER TABLE promotions ADD COLUMN once_flagged      INTEGER NOT NULL DEFAULT 0;
ALTER TABLE promotions ADD COLUMN zone_assumed      INTEGER NOT NULL DEFAULT 0;
ALTER TABLE platform_sales ADD COLUMN zone_assumed  INTEGER NOT NULL DEFAULT 0;
ALTER TABLE goods ADD COLUMN stopped_by_ops         INTEGER NOT NULL DEFAULT 0;

CREATE TABLE flagged_skus (
    merchant_id TEXT    NOT NULL,
    sku         TEXT    NOT NULL,
    expires_at  INTEGER NOT NULL,
    PRIMARY KEY (merchant_id, sku)
);

UPDATE promotions SET pay_grace_seconds = MIN(60, pay_timeout_seconds / 5);

UPDATE promotions SET zone_assumed = TRUE WHERE time_zone = 'UTC';
UPDATE platform_sales SET zone_assumed = TRUE WHERE time_zone = 'UTC';

UPDATE promotions AS p SET paused_by_ops = TRUE WHERE option_status = 'CAN_OPEN' AND NOT paused_by_sale AND EXISTS (
    SELECT 1 FROM events e WHERE e.promotion_id = p.id AND e.team_id = 0 AND e.type = 'promotion.paused' AND e.occurred_at <> p.rejected_at
    AND NOT EXISTS (SELECT 1 FROM events l WHERE l.promotion_id = e.promotion_id AND l.team_id = 0 AND l.id > e.id AND l.type = 'promotion.resumed')
    AND e.actor IN (SELECT name FROM api_keys WHERE merchant_id = '' UNION SELECT name FROM users WHERE merchant_id = '' UNION SELECT 'admin')
    AND NOT EXISTS (SELECT 1 FROM api_keys k WHERE k.name = e.actor AND k.merchant_id = e.merchant_id)
    AND NOT EXISTS (SELECT 1 FROM users u WHERE u.name = e.actor AND u.merchant_id = e.merchant_id)
    AND NOT EXISTS (SELECT 1 FROM platform_sale_acts a WHERE a.sale_id = p.platform_sale_id AND a.acted_at = e.occurred_at AND a.actor = e.actor));

INSERT OR IGNORE INTO flagged_skus (merchant_id, sku, expires_at)
SELECT stops.merchant_id, g.sku, MAX(stops.stopped_at) + 30 * 24 * 3600 * 1000 FROM (
    SELECT id, merchant_id, rejected_at AS stopped_at FROM promotions WHERE rejected_at <> 0 AND review <> 'APPROVED'
    UNION ALL
    SELECT p.id, p.merchant_id, e.occurred_at FROM promotions p CROSS JOIN events e ON e.promotion_id = p.id AND e.team_id = 0
    WHERE (e.type = 'promotion.paused' OR e.type = 'promotion.closed' AND p.close_cause = 'terminated')
    AND NOT EXISTS (SELECT 1 FROM events l WHERE l.promotion_id = e.promotion_id AND l.team_id = 0 AND l.id > e.id AND l.type IN ('promotion.resumed', 'promotion.approved'))
    AND e.actor IN (SELECT name FROM api_keys WHERE merchant_id = '' UNION SELECT name FROM users WHERE merchant_id = '' UNION SELECT 'admin')
    AND NOT EXISTS (SELECT 1 FROM api_keys k WHERE k.name = e.actor AND k.merchant_id = e.merchant_id)
    AND NOT EXISTS (SELECT 1 FROM users u WHERE u.name = e.actor AND u.merchant_id = e.merchant_id)
    AND NOT EXISTS (SELECT 1 FROM platform_sale_acts a WHERE a.sale_id = p.platform_sale_id AND a.acted_at = e.occurred_at AND a.actor = e.actor)
) stops JOIN goods g ON g.promotion_id = stops.id GROUP BY stops.merchant_id, g.sku;

UPDATE idempotent_replies SET reply = CAST('{"kind":"group_buy","review":"APPROVED",' || SUBSTR(CAST(reply AS TEXT), 2) AS BLOB)
WHERE CAST(reply AS TEXT) LIKE '{"id":%"option_status":%' AND CAST(reply AS TEXT) NOT LIKE '%"review":%';

UPDATE idempotent_replies SET reply = CAST(REPLACE(REPLACE(REPLACE(REPLACE(CAST(reply AS TEXT),
    '"WAIT","option_status":"NOTHING","allowed_actions"',       '"WAIT","option_status":"NOTHING","state":"scheduled","allowed_actions"'),
    '"UNDERWAY","option_status":"CAN_CLOSE","allowed_actions"', '"UNDERWAY","option_status":"CAN_CLOSE","state":"selling","allowed_actions"'),
    '"END","option_status":"CAN_OPEN","allowed_actions"',       '"END","option_status":"CAN_OPEN","state":"paused","allowed_actions"'),
    '"END","option_status":"NOTHING","allowed_actions"',        '"END","option_status":"NOTHING","state":"final","allowed_actions"') AS BLOB)
WHERE CAST(reply AS TEXT) LIKE '{"%"merchant_id":%"option_status":%';

UPDATE idempotent_replies SET reply = CAST('{"skipped":[],' || SUBSTR(CAST(reply AS TEXT), 2) AS BLOB) WHERE CAST(reply AS TEXT) LIKE '{"items":%"series_id":%}]}';
