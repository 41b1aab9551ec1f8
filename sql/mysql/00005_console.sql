-- +goose NO TRANSACTION
-- +goose Up
CREATE TABLE IF NOT EXISTS users (
    id            BIGINT         NOT NULL AUTO_INCREMENT PRIMARY KEY,
    name          VARBINARY(800) NOT NULL UNIQUE,
    role          VARBINARY(16)  NOT NULL,
    merchant_id   VARBINARY(512) NOT NULL,
    password_hash VARBINARY(255) NOT NULL,
    created_at    BIGINT         NOT NULL
) ENGINE = InnoDB;
INSERT IGNORE INTO counters VALUES ('first_user', 0);

CREATE TABLE IF NOT EXISTS sign_ins (
    hash       VARBINARY(64) NOT NULL PRIMARY KEY, -- of the cookie's token
    user_id    BIGINT        NOT NULL,
    expires_at BIGINT        NOT NULL,
    KEY sign_ins_user (user_id)
) ENGINE = InnoDB;

-- Failed sign-ins, by period and by a hash of the name, the address or both.
CREATE TABLE IF NOT EXISTS sign_in_attempts (
    ends_at BIGINT        NOT NULL,
    subject VARBINARY(64) NOT NULL,
    tries   INT           NOT NULL,
    PRIMARY KEY (ends_at, subject)
) ENGINE = InnoDB;

-- A merchant's calendar, and the plot of a campaign's orders. MySQL has no
-- CREATE INDEX IF NOT EXISTS, and a start that was cut short runs this again.
SET @statement = IF(EXISTS (SELECT 1 FROM information_schema.statistics WHERE table_schema = DATABASE() AND index_name = 'promotions_agenda'),
    'DO 0', 'CREATE INDEX promotions_agenda ON promotions (merchant_id, starts_at, ends_at)');
PREPARE create_index FROM @statement;
EXECUTE create_index;

SET @statement = IF(EXISTS (SELECT 1 FROM information_schema.statistics WHERE table_schema = DATABASE() AND index_name = 'orders_placed'),
    'DO 0', 'CREATE INDEX orders_placed ON orders (promotion_id, created_at)');
PREPARE create_index FROM @statement;
EXECUTE create_index;
DEALLOCATE PREPARE create_index;
