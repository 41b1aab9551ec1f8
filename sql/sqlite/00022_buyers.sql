-- The MySQL migration of the same number explains the changes.

-- +goose Up
ALTER TABLE orders     ADD COLUMN identities  TEXT NOT NULL DEFAULT '';
ALTER TABLE promotions ADD COLUMN erasure_key TEXT NOT NULL DEFAULT '';

ALTER TABLE new_buyers RENAME TO new_buyer_ids;
CREATE TABLE new_buyers (
    order_id     INTEGER NOT NULL,
    promotion_id INTEGER NOT NULL,
    merchant_id  TEXT    NOT NULL,
    buyer_id     TEXT    NOT NULL,
    identity     TEXT    NOT NULL DEFAULT '',
    PRIMARY KEY (order_id, identity)
) WITHOUT ROWID;
INSERT INTO new_buyers SELECT *, '' FROM new_buyer_ids;
DROP TABLE new_buyer_ids;
CREATE UNIQUE INDEX new_buyers_name ON new_buyers (buyer_id, identity, merchant_id);

CREATE TABLE order_identities (
    identity     TEXT    NOT NULL,
    promotion_id INTEGER NOT NULL,
    turn         INTEGER NOT NULL,
    order_id     INTEGER NOT NULL,
    PRIMARY KEY (identity, promotion_id, turn)
) WITHOUT ROWID;

CREATE TABLE erased_limits (
    promotion_id    INTEGER NOT NULL,
    hash            TEXT    NOT NULL,
    nonce           INTEGER NOT NULL,
    quantity        INTEGER NOT NULL,
    leader_discount INTEGER NOT NULL,
    joined_as_new   INTEGER NOT NULL,
    PRIMARY KEY (promotion_id, hash, nonce)
) WITHOUT ROWID;

CREATE TABLE erasures (
    buyer_id  TEXT    NOT NULL PRIMARY KEY,
    alias     TEXT    NOT NULL,
    actor     TEXT    NOT NULL,
    orders    INTEGER NOT NULL,
    before_id INTEGER NOT NULL
) WITHOUT ROWID;
