-- The MySQL migration of the same number explains the changes.

-- +goose Up
DROP INDEX payments_received;
CREATE INDEX payments_received ON payments (received_at, id, part, currency, amount, promotion_id);

CREATE INDEX teams_finished ON teams (finished_at);

CREATE TABLE sellouts (
    promotion_id INTEGER NOT NULL,
    sku          TEXT    NOT NULL,
    merchant_id  TEXT    NOT NULL,
    sold_out_at  INTEGER NOT NULL,
    PRIMARY KEY (promotion_id, sku)
);
CREATE INDEX sellouts_time ON sellouts (sold_out_at);
CREATE INDEX sellouts_merchant ON sellouts (merchant_id, sold_out_at);

CREATE TABLE refusals (
    minute_at        INTEGER NOT NULL,
    merchant_id      TEXT    NOT NULL,
    platform_sale_id INTEGER NOT NULL,
    promotion_id     INTEGER NOT NULL,
    cause            TEXT    NOT NULL,
    checkouts        INTEGER NOT NULL,
    PRIMARY KEY (minute_at, merchant_id, platform_sale_id, promotion_id, cause)
);
