-- +goose NO TRANSACTION
-- +goose Up
CREATE TABLE IF NOT EXISTS trigger_tasks (
    id           BIGINT         NOT NULL AUTO_INCREMENT PRIMARY KEY,
    executor     VARBINARY(128) NOT NULL,
    task_key     VARBINARY(255) NOT NULL,
    live         TINYINT,                 -- 1 until the task finishes, then NULL, which frees its key
    state        VARBINARY(9)   NOT NULL,
    version      BIGINT         NOT NULL,
    scheduled_at BIGINT         NOT NULL, -- the time that was asked for, in Unix milliseconds
    due_at       BIGINT         NOT NULL, -- the next try, the lease's end, or when the task finished
    params       MEDIUMBLOB     NOT NULL,
    failures     INT            NOT NULL,
    last_error   BLOB           NOT NULL,
    woken_by     VARBINARY(5)   NOT NULL,
    node         VARBINARY(255) NOT NULL, -- the one that began the last try, if started_at is set
    started_at   BIGINT         NOT NULL,
    UNIQUE KEY trigger_tasks_key (task_key, executor, live),
    KEY trigger_tasks_due (state, executor, due_at)
) ENGINE = InnoDB;
