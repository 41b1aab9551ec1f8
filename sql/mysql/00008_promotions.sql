-- Nodes of the release before go on selling during and after this, so each new column has a default.
-- Each statement is skipped if a start that was cut short has run it.

-- +goose NO TRANSACTION
-- +goose Up

-- last_act is the last act on its platform sale that the row has followed. No transition touches an index of these.
SET @statement = IF(EXISTS (SELECT 1 FROM information_schema.columns WHERE table_schema = DATABASE() AND table_name = 'promotions' AND column_name = 'kind'),
    'DO 0', 'ALTER TABLE promotions
    ADD COLUMN kind                VARBINARY(16)   NOT NULL DEFAULT ''group_buy'',
    ADD COLUMN metadata            VARBINARY(8192) NOT NULL DEFAULT '''',
    ADD COLUMN announce_at         BIGINT          NOT NULL DEFAULT 0,
    ADD COLUMN remind_seconds      BIGINT          NOT NULL DEFAULT 0,
    ADD COLUMN team_remind_seconds BIGINT          NOT NULL DEFAULT 0,
    ADD COLUMN series_id           BIGINT          NOT NULL DEFAULT 0,
    ADD COLUMN repeats_id          BIGINT          NOT NULL DEFAULT 0,
    ADD COLUMN review              VARBINARY(16)   NOT NULL DEFAULT ''APPROVED'',
    ADD COLUMN review_reason       VARCHAR(500)    NOT NULL DEFAULT '''',
    ADD COLUMN rejected_at         BIGINT          NOT NULL DEFAULT 0,
    ADD COLUMN once_rejected       BOOLEAN         NOT NULL DEFAULT FALSE,
    ADD COLUMN platform_sale_id    BIGINT          NOT NULL DEFAULT 0,
    ADD COLUMN last_act            BIGINT          NOT NULL DEFAULT 0,
    ADD COLUMN sale_paused         BOOLEAN         NOT NULL DEFAULT FALSE,
    ADD COLUMN paused_by_sale      BOOLEAN         NOT NULL DEFAULT FALSE');
PREPARE change_table FROM @statement;
EXECUTE change_table;

SET @statement = IF(EXISTS (SELECT 1 FROM information_schema.statistics WHERE table_schema = DATABASE() AND index_name = 'promotions_series'),
    'DO 0', 'ALTER TABLE promotions
    ADD KEY promotions_series (series_id),
    ADD KEY promotions_review (review),
    ADD KEY promotions_sale (platform_sale_id)');
PREPARE change_table FROM @statement;
EXECUTE change_table;

-- shown_at is when the storefront may first see the slot, or earlier. An enrolled campaign's slot has no times
-- of its own, so that a move of its sale rewrites none: it runs from 0 to the end of time.
SET @statement = IF(EXISTS (SELECT 1 FROM information_schema.columns WHERE table_schema = DATABASE() AND table_name = 'slots' AND column_name = 'platform_sale_id'),
    'DO 0', 'ALTER TABLE slots
    ADD COLUMN platform_sale_id BIGINT NOT NULL DEFAULT 0,
    ADD COLUMN shown_at         BIGINT NOT NULL DEFAULT 0');
PREPARE change_table FROM @statement;
EXECUTE change_table;

UPDATE slots SET shown_at = starts_at WHERE shown_at = 0 AND platform_sale_id = 0;

SET @statement = IF(EXISTS (SELECT 1 FROM information_schema.statistics WHERE table_schema = DATABASE() AND index_name = 'slots_shown'),
    'DO 0', 'ALTER TABLE slots
    ADD KEY slots_shown (merchant_id, sku, shown_at)');
PREPARE change_table FROM @statement;
EXECUTE change_table;

-- The expiry of which the team needs no more reminder.
SET @statement = IF(EXISTS (SELECT 1 FROM information_schema.columns WHERE table_schema = DATABASE() AND table_name = 'teams' AND column_name = 'reminded_of'),
    'DO 0', 'ALTER TABLE teams
    ADD COLUMN reminded_of BIGINT NOT NULL DEFAULT 0');
PREPARE change_table FROM @statement;
EXECUTE change_table;

SET @statement = IF(EXISTS (SELECT 1 FROM information_schema.columns WHERE table_schema = DATABASE() AND table_name = 'orders' AND column_name = 'metadata'),
    'DO 0', 'ALTER TABLE orders
    ADD COLUMN metadata VARBINARY(8192) NOT NULL DEFAULT ''''');
PREPARE change_table FROM @statement;
EXECUTE change_table;
DEALLOCATE PREPARE change_table;

CREATE TABLE IF NOT EXISTS platform_sales (
    id                BIGINT        NOT NULL AUTO_INCREMENT PRIMARY KEY,
    version           BIGINT        NOT NULL,
    name              VARCHAR(200)  NOT NULL,
    description       TEXT          NOT NULL,
    kind              VARBINARY(16) NOT NULL,
    starts_at         BIGINT        NOT NULL,
    ends_at           BIGINT        NOT NULL,
    time_zone         VARBINARY(64) NOT NULL,
    announce_at       BIGINT        NOT NULL,
    enrol_until       BIGINT        NOT NULL,
    max_price_percent BIGINT        NOT NULL,
    series_id         BIGINT        NOT NULL,
    created_at        BIGINT        NOT NULL,
    paused_at         BIGINT        NOT NULL,
    terminated_at     BIGINT        NOT NULL,
    last_act          BIGINT        NOT NULL,
    KEY platform_sales_end (ends_at)
) ENGINE = InnoDB CHARSET = utf8mb4 COLLATE = utf8mb4_bin;

-- The moves, pauses, resumptions and terminations of platform sales, for their campaigns to follow in order.
CREATE TABLE IF NOT EXISTS platform_sale_acts (
    id          BIGINT        NOT NULL AUTO_INCREMENT PRIMARY KEY,
    sale_id     BIGINT        NOT NULL,
    action      VARBINARY(16) NOT NULL,
    acted_at    BIGINT        NOT NULL,
    actor       VARCHAR(200)  NOT NULL,
    reason      VARCHAR(500)  NOT NULL,
    starts_at   BIGINT        NOT NULL, -- these three are the sale's, after the act
    ends_at     BIGINT        NOT NULL,
    announce_at BIGINT        NOT NULL,
    KEY platform_sale_acts_sale (sale_id)
) ENGINE = InnoDB CHARSET = utf8mb4 COLLATE = utf8mb4_bin;

-- A row to lock while the terms of platform sales are relied on, or edited.
INSERT IGNORE INTO counters VALUES ('platform_sales', 0);
