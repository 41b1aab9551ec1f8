-- Each statement is skipped, or does the same again, if a start that was cut short has run it.

-- +goose NO TRANSACTION
-- +goose Up

-- A filtered list of orders or refunds is in the order of time, so no filter needs a second index in the order of ids.
SET @statement = IF(NOT EXISTS (SELECT 1 FROM information_schema.statistics WHERE table_schema = DATABASE() AND index_name = 'orders_promotion'),
    'DO 0', 'ALTER TABLE orders
    DROP KEY orders_promotion,
    DROP KEY orders_merchant,
    DROP KEY orders_status,
    ADD KEY orders_status (status, promotion_id, created_at, id, buyer_id, quantity, amount)');
PREPARE change_table FROM @statement;
EXECUTE change_table;

-- Refunds are inserted by the thousand, but change their status one at a time. So they have few indexes, each with the status.
SET @statement = IF(NOT EXISTS (SELECT 1 FROM information_schema.statistics WHERE table_schema = DATABASE() AND index_name = 'refunds_created'),
    'DO 0', 'ALTER TABLE refunds
    DROP KEY refunds_created,
    DROP KEY refunds_status,
    DROP KEY refunds_promotion_created,
    DROP KEY refunds_merchant_created,
    DROP KEY refunds_promotion,
    DROP KEY refunds_merchant,
    ADD KEY refunds_promotion (promotion_id, status, created_at),
    ADD KEY refunds_merchant (merchant_id, status, created_at)');
PREPARE change_table FROM @statement;
EXECUTE change_table;

-- free_seats is the team's seats_left. timed_status is empty for a team that has no deadline of its own, so such
-- a team never changes its entry in teams_deadline. The columns are invisible, so that SELECT * can still copy a row.
SET @statement = IF(EXISTS (SELECT 1 FROM information_schema.columns WHERE table_schema = DATABASE() AND table_name = 'teams' AND column_name = 'free_seats'),
    'DO 0', 'ALTER TABLE teams
    ADD COLUMN free_seats   BIGINT        AS (IF(status IN (''PENDING'', ''FORMING''), size - seats_taken, 0)) STORED /*!80023 INVISIBLE */ /*M! INVISIBLE */,
    ADD COLUMN timed_status VARBINARY(16) AS (IF(deadline = 0, '''', status)) STORED /*!80023 INVISIBLE */ /*M! INVISIBLE */,
    DROP KEY teams_promotion,
    ADD KEY teams_seats (status, promotion_id, free_seats),
    ADD KEY teams_deadline (timed_status, promotion_id, deadline)');
PREPARE change_table FROM @statement;
EXECUTE change_table;

-- All the orders, payments and refunds of a campaign have its currency. No opening touches these indexes.
SET @statement = IF(EXISTS (SELECT 1 FROM information_schema.statistics WHERE table_schema = DATABASE() AND index_name = 'promotions_currency'),
    'DO 0', 'ALTER TABLE promotions
    ADD KEY promotions_currency (currency, merchant_id),
    ADD KEY promotions_kind (kind),
    ADD KEY promotions_started (close_cause, starts_at)');
PREPARE change_table FROM @statement;
EXECUTE change_table;
DEALLOCATE PREPARE change_table;

-- The feed's index by type, by merchant and by campaign. internal/events/marks.go explains the columns.
CREATE TABLE IF NOT EXISTS feed_marks (
    merchant_id VARBINARY(512) NOT NULL,
    topic       VARBINARY(32)  NOT NULL,
    block       BIGINT         NOT NULL,
    types       BIGINT         NOT NULL,
    places      BLOB           NOT NULL,
    PRIMARY KEY (merchant_id, topic, block)
) ENGINE = InnoDB;
-- TRUNCATE would need the DROP privilege, which the documented account lacks.
DELETE FROM feed_marks;

SET SESSION group_concat_max_len = 65535;
INSERT INTO feed_marks (merchant_id, topic, block, types, places)
WITH coded AS (SELECT seq, type, merchant_id, promotion_id, team_id, FIELD(type,
    'order.placed', 'order.paid', 'order.confirmed', 'order.cancelled', 'order.updated', 'refund.requested', 'refund.succeeded',
    'refund.failed', 'team.forming', 'team.succeeded', 'team.failed', 'team.cancelled', 'team.expiring', 'promotion.created',
    'promotion.opened', 'promotion.closed', 'promotion.updated', 'promotion.paused', 'promotion.resumed', 'promotion.deleted', 'promotion.approved',
    'promotion.rejected', 'promotion.announced', 'promotion.starting', 'promotion.ending') AS code
    FROM events IGNORE INDEX (events_feed, events_subject) WHERE seq > 0)
SELECT '', type, seq DIV 1024, BIT_OR(1 << code), GROUP_CONCAT(seq % 1024 * 64 + code, ',' SEPARATOR '')
FROM coded GROUP BY seq DIV 1024, type
UNION ALL
SELECT merchant_id, '', seq DIV 1024, BIT_OR(1 << code), GROUP_CONCAT(seq % 1024 * 64 + code, ',' SEPARATOR '')
FROM coded WHERE merchant_id <> '' GROUP BY seq DIV 1024, merchant_id
UNION ALL
SELECT merchant_id, CAST(promotion_id AS BINARY), seq DIV 1024, BIT_OR(1 << code), GROUP_CONCAT(seq % 1024 * 64 + code, ',' SEPARATOR '')
FROM coded WHERE promotion_id <> 0 AND team_id <> 0 GROUP BY seq DIV 1024, promotion_id, merchant_id;
