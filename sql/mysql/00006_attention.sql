-- Every page of the console looks for missed campaigns. An opening leaves this column alone.

-- +goose NO TRANSACTION
-- +goose Up
SET @statement = IF(EXISTS (SELECT 1 FROM information_schema.statistics WHERE table_schema = DATABASE() AND index_name = 'promotions_cause'),
    'DO 0', 'CREATE INDEX promotions_cause ON promotions (close_cause)');
PREPARE create_index FROM @statement;
EXECUTE create_index;
DEALLOCATE PREPARE create_index;
