-- An engine of an earlier release names this column whenever it adds or locks a task. So one that is
-- still running can neither write nor fire a task after this. The statement is skipped if it has run.

-- +goose NO TRANSACTION
-- +goose Up
SET @statement = IF(EXISTS (SELECT 1 FROM information_schema.columns WHERE table_schema = DATABASE() AND table_name = 'trigger_tasks' AND column_name = 'error'),
    'DO 0', 'ALTER TABLE trigger_tasks RENAME COLUMN last_error TO error');
PREPARE change_table FROM @statement;
EXECUTE change_table;
DEALLOCATE PREPARE change_table;
