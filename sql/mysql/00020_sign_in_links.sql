-- Each statement is skipped if a start that was cut short has run it.

-- +goose NO TRANSACTION
-- +goose Up
SET @statement = IF(EXISTS (SELECT 1 FROM information_schema.columns WHERE table_schema = DATABASE() AND table_name = 'api_keys' AND column_name = 'sign_in_links'),
    'DO 0', 'ALTER TABLE api_keys ADD COLUMN sign_in_links BOOLEAN NOT NULL DEFAULT FALSE');
PREPARE change_table FROM @statement;
EXECUTE change_table;
DEALLOCATE PREPARE change_table;

-- A row is a link until it is used. It is then the sign-in that the link gave, and expires_at is the end of that.
CREATE TABLE IF NOT EXISTS sign_in_links (
    id          BIGINT         NOT NULL AUTO_INCREMENT PRIMARY KEY,
    link_hash   VARBINARY(64)  NOT NULL UNIQUE,
    cookie_hash VARBINARY(64)  NOT NULL, -- empty until the link is used
    key_hash    VARBINARY(64)  NOT NULL, -- of the key that made it, since the admin key in the settings has no id
    merchant_id VARBINARY(512) NOT NULL,
    name        VARBINARY(240) NOT NULL,
    expires_at  BIGINT         NOT NULL,
    KEY sign_in_links_cookie (cookie_hash)
) ENGINE = InnoDB;
