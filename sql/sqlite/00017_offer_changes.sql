-- The MySQL migration of the same number explains the table.

-- +goose Up
CREATE TABLE offer_changes (
    id          INTEGER NOT NULL PRIMARY KEY,
    position    INTEGER NOT NULL,
    scope       TEXT    NOT NULL,
    merchant_id TEXT    NOT NULL,
    sku         TEXT    NOT NULL
);
CREATE INDEX offer_changes_position ON offer_changes (position);

INSERT INTO offer_changes VALUES (0, 0, 'mark', '', '');
INSERT INTO counters VALUES ('offer_changes', 0);
