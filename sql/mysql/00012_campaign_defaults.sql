-- Each statement is skipped, or does the same again, if a start that was cut short has run it.

-- +goose NO TRANSACTION
-- +goose Up
SET @statement = IF(EXISTS (SELECT 1 FROM information_schema.columns WHERE table_schema = DATABASE() AND table_name = 'promotions' AND column_name = 'pay_grace_seconds'),
    'DO 0', 'ALTER TABLE promotions
    ADD COLUMN pay_grace_seconds BIGINT NOT NULL DEFAULT 0');
PREPARE change_table FROM @statement;
EXECUTE change_table;
DEALLOCATE PREPARE change_table;

UPDATE promotions SET pay_grace_seconds = LEAST(60, pay_timeout_seconds DIV 5) WHERE id > 0;
