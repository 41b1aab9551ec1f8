-- Each statement is skipped if a start that was cut short has run it.

-- +goose NO TRANSACTION
-- +goose Up

-- The log from which a node learns which of the offers in its memory are outdated. Package offerlog explains it.
CREATE TABLE IF NOT EXISTS offer_changes (
    id          BIGINT         NOT NULL PRIMARY KEY, -- random, so that no id is used again after a failover
    position    BIGINT         NOT NULL,             -- the largest BIGINT until the row is numbered
    scope       VARBINARY(16)  NOT NULL,
    merchant_id VARBINARY(512) NOT NULL,
    sku         VARBINARY(512) NOT NULL,
    KEY offer_changes_position (position)
) ENGINE = InnoDB;

INSERT IGNORE INTO offer_changes VALUES (0, 0, 'mark', '', '');
INSERT IGNORE INTO counters VALUES ('offer_changes', 0);
