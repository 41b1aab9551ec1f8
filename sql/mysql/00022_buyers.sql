-- Each statement is skipped, or does the same again, if a start that was cut short has run it.

-- +goose NO TRANSACTION
-- +goose Up

-- identities is a JSON array, or empty.
SET @statement = IF(EXISTS (SELECT 1 FROM information_schema.columns WHERE table_schema = DATABASE() AND table_name = 'orders' AND column_name = 'identities'),
    'DO 0', 'ALTER TABLE orders ADD COLUMN identities VARBINARY(4096) NOT NULL DEFAULT ''''');
PREPARE change_table FROM @statement;
EXECUTE change_table;

-- An order that joins as a new buyer has a row for its buyer_id, and one for each identity. In each row, the other column is empty.
SET @statement = IF(EXISTS (SELECT 1 FROM information_schema.columns WHERE table_schema = DATABASE() AND table_name = 'new_buyers' AND column_name = 'identity'),
    'DO 0', 'ALTER TABLE new_buyers
    ADD COLUMN identity VARBINARY(512) NOT NULL DEFAULT '''',
    DROP PRIMARY KEY, ADD PRIMARY KEY (order_id, identity),
    DROP KEY new_buyers_buyer, ADD UNIQUE KEY new_buyers_name (buyer_id, identity, merchant_id)');
PREPARE change_table FROM @statement;
EXECUTE change_table;

-- erasure_key is the key of the campaign's hashes in erased_limits. It is empty while the campaign has none.
SET @statement = IF(EXISTS (SELECT 1 FROM information_schema.columns WHERE table_schema = DATABASE() AND table_name = 'promotions' AND column_name = 'erasure_key'),
    'DO 0', 'ALTER TABLE promotions ADD COLUMN erasure_key VARBINARY(64) NOT NULL DEFAULT ''''');
PREPARE change_table FROM @statement;
EXECUTE change_table;

-- The unused table buyers still has buyers' ids, which an erasure would otherwise have to look for. An admin may have dropped it.
SET @statement = IF(EXISTS (SELECT 1 FROM information_schema.tables WHERE table_schema = DATABASE() AND table_name = 'buyers'),
    'DELETE FROM buyers WHERE promotion_id > 0', 'DO 0');
PREPARE change_table FROM @statement;
EXECUTE change_table;
DEALLOCATE PREPARE change_table;

-- The index of orders by identity. internal/orders/identities.go explains the turn.
CREATE TABLE IF NOT EXISTS order_identities (
    identity     VARBINARY(512) NOT NULL,
    promotion_id BIGINT         NOT NULL,
    turn         BIGINT         NOT NULL,
    order_id     BIGINT         NOT NULL,
    PRIMARY KEY (identity, promotion_id, turn)
) ENGINE = InnoDB;

-- What erased buyers have used of a running campaign's limits. internal/orders/erasedlimits.go explains the columns.
CREATE TABLE IF NOT EXISTS erased_limits (
    promotion_id    BIGINT        NOT NULL,
    hash            VARBINARY(64) NOT NULL,
    nonce           BIGINT        NOT NULL,
    quantity        BIGINT        NOT NULL,
    leader_discount BIGINT        NOT NULL,
    joined_as_new   BOOLEAN       NOT NULL,
    PRIMARY KEY (promotion_id, hash, nonce)
) ENGINE = InnoDB;

-- The erasures that are under way. Package erasure explains the columns.
CREATE TABLE IF NOT EXISTS erasures (
    buyer_id  VARBINARY(512) NOT NULL PRIMARY KEY,
    alias     VARBINARY(64)  NOT NULL,
    actor     VARBINARY(800) NOT NULL,
    orders    BIGINT         NOT NULL,
    before_id BIGINT         NOT NULL
) ENGINE = InnoDB;
