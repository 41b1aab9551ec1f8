-- Instants are Unix milliseconds, with 0 for none. Names that callers choose are
-- VARBINARY, the one type that tells case and trailing spaces apart.

-- +goose NO TRANSACTION
-- +goose Up
CREATE TABLE IF NOT EXISTS promotions (
    id                  BIGINT         NOT NULL AUTO_INCREMENT PRIMARY KEY,
    version             BIGINT         NOT NULL,
    merchant_id         VARBINARY(512) NOT NULL,
    name                VARCHAR(200)   NOT NULL,
    folded_name         BLOB           NOT NULL, -- in lower case, to search alike on every database
    title               VARCHAR(200)   NOT NULL,
    description         TEXT           NOT NULL,
    starts_at           BIGINT         NOT NULL,
    ends_at             BIGINT         NOT NULL,
    time_zone           VARBINARY(64)  NOT NULL,
    team_size           BIGINT         NOT NULL,
    team_ttl_seconds    BIGINT         NOT NULL,
    pay_timeout_seconds BIGINT         NOT NULL,
    virtual_fill_min    BIGINT         NOT NULL,
    limit_per_order     BIGINT         NOT NULL,
    limit_per_buyer     BIGINT         NOT NULL,
    currency            VARBINARY(3)   NOT NULL,
    status              VARBINARY(16)  NOT NULL,
    option_status       VARBINARY(16)  NOT NULL,
    close_cause         VARBINARY(16)  NOT NULL,
    created_at          BIGINT         NOT NULL,
    opened_at           BIGINT         NOT NULL,
    closed_at           BIGINT         NOT NULL,
    KEY promotions_merchant (merchant_id),
    KEY promotions_start (starts_at, ends_at),
    KEY promotions_end (ends_at, starts_at)
) ENGINE = InnoDB CHARSET = utf8mb4 COLLATE = utf8mb4_bin;

-- No foreign key may point here: its share lock would deadlock the sales of a hot SKU.
CREATE TABLE IF NOT EXISTS goods (
    promotion_id BIGINT         NOT NULL,
    sku          VARBINARY(512) NOT NULL,
    position     INT            NOT NULL,
    name         VARCHAR(200)   NOT NULL,
    price        BIGINT         NOT NULL,
    list_price   BIGINT         NOT NULL,
    quota        BIGINT         NOT NULL,
    taken        BIGINT         NOT NULL,
    ordered      BOOLEAN        NOT NULL, -- ever, even if every order was cancelled
    PRIMARY KEY (promotion_id, sku),
    KEY goods_sku (sku)
) ENGINE = InnoDB CHARSET = utf8mb4 COLLATE = utf8mb4_bin;

-- A row to lock while a merchant's slots are checked.
CREATE TABLE IF NOT EXISTS merchants (
    id VARBINARY(512) NOT NULL PRIMARY KEY
) ENGINE = InnoDB;

-- The SKUs and windows of unfinished campaigns only, so the overlap check never reads history.
CREATE TABLE IF NOT EXISTS slots (
    promotion_id BIGINT         NOT NULL,
    sku          VARBINARY(512) NOT NULL,
    merchant_id  VARBINARY(512) NOT NULL,
    starts_at    BIGINT         NOT NULL,
    ends_at      BIGINT         NOT NULL,
    PRIMARY KEY (promotion_id, sku),
    KEY slots_sku (merchant_id, sku, ends_at)
) ENGINE = InnoDB;

CREATE TABLE IF NOT EXISTS events (
    id           BIGINT         NOT NULL AUTO_INCREMENT PRIMARY KEY,
    seq          BIGINT         NOT NULL DEFAULT 0, -- the place in the feed, given after the commit; a NULL would grow, and split the page
    type         VARBINARY(32)  NOT NULL,
    occurred_at  BIGINT         NOT NULL,
    actor        VARCHAR(200)   NOT NULL,
    reason       VARCHAR(500)   NOT NULL,
    scheduled_at BIGINT         NOT NULL,
    woken_by     VARBINARY(5)   NOT NULL,
    merchant_id  VARBINARY(512) NOT NULL,
    promotion_id BIGINT         NOT NULL,
    team_id      BIGINT         NOT NULL,
    order_no     VARBINARY(512) NOT NULL,
    refund_id    BIGINT         NOT NULL,
    data         MEDIUMBLOB     NOT NULL,
    KEY events_seq (seq),
    KEY events_subject (promotion_id, team_id)
) ENGINE = InnoDB CHARSET = utf8mb4 COLLATE = utf8mb4_bin;

CREATE TABLE IF NOT EXISTS counters (
    name  VARBINARY(32) NOT NULL PRIMARY KEY,
    value BIGINT        NOT NULL
) ENGINE = InnoDB;
INSERT IGNORE INTO counters VALUES ('events', 0), ('first_key', 0);

CREATE TABLE IF NOT EXISTS api_keys (
    id          BIGINT         NOT NULL AUTO_INCREMENT PRIMARY KEY,
    hash        VARBINARY(64)  NOT NULL UNIQUE,
    name        VARCHAR(200)   NOT NULL,
    role        VARBINARY(16)  NOT NULL,
    merchant_id VARBINARY(512) NOT NULL,
    created_at  BIGINT         NOT NULL
) ENGINE = InnoDB CHARSET = utf8mb4 COLLATE = utf8mb4_bin;

CREATE TABLE IF NOT EXISTS idempotent_replies (
    id         VARBINARY(64) NOT NULL PRIMARY KEY, -- a hash of the API key and the header
    request    VARBINARY(64) NOT NULL,             -- a hash too
    reply      MEDIUMBLOB    NOT NULL,
    created_at BIGINT        NOT NULL,
    KEY idempotent_replies_age (created_at)
) ENGINE = InnoDB;
