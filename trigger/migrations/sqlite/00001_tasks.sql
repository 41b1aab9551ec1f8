-- +goose Up
CREATE TABLE IF NOT EXISTS trigger_tasks (
    id           INTEGER PRIMARY KEY AUTOINCREMENT,
    executor     TEXT    NOT NULL,
    task_key     TEXT    NOT NULL,
    live         INTEGER,          -- 1 until the task finishes, then NULL, which frees its key
    state        TEXT    NOT NULL,
    version      INTEGER NOT NULL,
    scheduled_at INTEGER NOT NULL, -- the time that was asked for, in Unix milliseconds
    due_at       INTEGER NOT NULL, -- the next try, the lease's end, or when the task finished
    params       TEXT    NOT NULL,
    failures     INTEGER NOT NULL,
    last_error   TEXT    NOT NULL,
    woken_by     TEXT    NOT NULL,
    node         TEXT    NOT NULL,
    started_at   INTEGER NOT NULL
);
CREATE UNIQUE INDEX IF NOT EXISTS trigger_tasks_key ON trigger_tasks (task_key, executor, live);
CREATE INDEX IF NOT EXISTS trigger_tasks_due ON trigger_tasks (state, executor, due_at);
