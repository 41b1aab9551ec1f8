-- Each statement is skipped if a start that was cut short has run it.

-- +goose NO TRANSACTION
-- +goose Up
-- With the campaign in this index, the live figures read new payments from the index alone.
SET @statement = IF(EXISTS (SELECT 1 FROM information_schema.statistics WHERE table_schema = DATABASE() AND index_name = 'payments_received' AND column_name = 'promotion_id'),
    'DO 0', 'ALTER TABLE payments
    DROP KEY payments_received,
    ADD KEY payments_received (received_at, id, part, currency, amount, promotion_id)');
PREPARE change_table FROM @statement;
EXECUTE change_table;

-- A team's entry changes once, when the team finishes.
SET @statement = IF(EXISTS (SELECT 1 FROM information_schema.statistics WHERE table_schema = DATABASE() AND index_name = 'teams_finished'),
    'DO 0', 'CREATE INDEX teams_finished ON teams (finished_at)');
PREPARE change_table FROM @statement;
EXECUTE change_table;
DEALLOCATE PREPARE change_table;

-- The time of each SKU's latest goods.sold_out. It is not in goods, because an edit replaces those rows.
CREATE TABLE IF NOT EXISTS sellouts (
    promotion_id BIGINT         NOT NULL,
    sku          VARBINARY(512) NOT NULL,
    merchant_id  VARBINARY(512) NOT NULL,
    sold_out_at  BIGINT         NOT NULL,
    PRIMARY KEY (promotion_id, sku),
    KEY sellouts_time (sold_out_at),
    KEY sellouts_merchant (merchant_id, sold_out_at)
) ENGINE = InnoDB;

-- How many checkouts all nodes have refused in each minute. internal/live/refusals.go says when promotion_id is 0.
CREATE TABLE IF NOT EXISTS refusals (
    minute_at        BIGINT         NOT NULL,
    merchant_id      VARBINARY(512) NOT NULL,
    platform_sale_id BIGINT         NOT NULL,
    promotion_id     BIGINT         NOT NULL,
    cause            VARBINARY(32)  NOT NULL,
    checkouts        BIGINT         NOT NULL,
    PRIMARY KEY (minute_at, merchant_id, platform_sale_id, promotion_id, cause)
) ENGINE = InnoDB;
