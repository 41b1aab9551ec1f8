-- The MySQL migration of the same number explains the changes.

-- +goose Up
DROP INDEX orders_promotion;
DROP INDEX orders_merchant;
DROP INDEX orders_status;
CREATE INDEX orders_status ON orders (status, promotion_id, created_at, id, buyer_id, quantity, amount);

DROP INDEX refunds_created;
DROP INDEX refunds_status;
DROP INDEX refunds_promotion_created;
DROP INDEX refunds_merchant_created;
DROP INDEX refunds_promotion;
DROP INDEX refunds_merchant;
CREATE INDEX refunds_promotion ON refunds (promotion_id, status, created_at);
CREATE INDEX refunds_merchant ON refunds (merchant_id, status, created_at);

ALTER TABLE teams ADD COLUMN free_seats INTEGER AS (IIF(status IN ('PENDING', 'FORMING'), size - seats_taken, 0));
ALTER TABLE teams ADD COLUMN timed_status TEXT AS (IIF(deadline = 0, '', status));
DROP INDEX teams_promotion;
CREATE INDEX teams_seats ON teams (status, promotion_id, free_seats);
CREATE INDEX teams_deadline ON teams (timed_status, promotion_id, deadline);

CREATE INDEX promotions_currency ON promotions (currency, merchant_id);
CREATE INDEX promotions_kind ON promotions (kind);
CREATE INDEX promotions_started ON promotions (close_cause, starts_at);

CREATE TABLE feed_marks (
    merchant_id TEXT    NOT NULL,
    topic       TEXT    NOT NULL,
    block       INTEGER NOT NULL,
    types       INTEGER NOT NULL,
    places      BLOB    NOT NULL,
    PRIMARY KEY (merchant_id, topic, block)
) WITHOUT ROWID;

WITH codes (type, code) AS (VALUES
    ('order.placed', 1), ('order.paid', 2), ('order.confirmed', 3), ('order.cancelled', 4), ('order.updated', 5),
    ('refund.requested', 6), ('refund.succeeded', 7), ('refund.failed', 8), ('team.forming', 9), ('team.succeeded', 10),
    ('team.failed', 11), ('team.cancelled', 12), ('team.expiring', 13), ('promotion.created', 14), ('promotion.opened', 15),
    ('promotion.closed', 16), ('promotion.updated', 17), ('promotion.paused', 18), ('promotion.resumed', 19), ('promotion.deleted', 20),
    ('promotion.approved', 21), ('promotion.rejected', 22), ('promotion.announced', 23), ('promotion.starting', 24), ('promotion.ending', 25)),
coded AS (SELECT seq, type, merchant_id, promotion_id, team_id, COALESCE(code, 0) AS code FROM events NOT INDEXED LEFT JOIN codes USING (type) WHERE seq > 0)
INSERT INTO feed_marks (merchant_id, topic, block, types, places)
SELECT '', type, seq / 1024, SUM(DISTINCT 1 << code), CAST(GROUP_CONCAT(seq % 1024 * 64 + code, ',') || ',' AS BLOB)
FROM coded GROUP BY seq / 1024, type
UNION ALL
SELECT merchant_id, '', seq / 1024, SUM(DISTINCT 1 << code), CAST(GROUP_CONCAT(seq % 1024 * 64 + code, ',') || ',' AS BLOB)
FROM coded WHERE merchant_id <> '' GROUP BY seq / 1024, merchant_id
UNION ALL
SELECT merchant_id, CAST(promotion_id AS TEXT), seq / 1024, SUM(DISTINCT 1 << code), CAST(GROUP_CONCAT(seq % 1024 * 64 + code, ',') || ',' AS BLOB)
FROM coded WHERE promotion_id <> 0 AND team_id <> 0 GROUP BY seq / 1024, promotion_id, merchant_id;
