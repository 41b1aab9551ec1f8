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

-- All the orders, payments and refunds of a campaign have its currency. No transition touches these indexes.
SET @statement = IF(EXISTS (SELECT 1 FROM information_schema.statistics WHERE table_schema = DATABASE() AND index_name = 'promotions_currency'),
    'DO 0', 'ALTER TABLE promotions
    ADD KEY promotions_currency (currency, merchant_id),
    ADD KEY promotions_kind (kind)');
PREPARE change_table FROM @statement;
EXECUTE change_table;
DEALLOCATE PREPARE change_table;
