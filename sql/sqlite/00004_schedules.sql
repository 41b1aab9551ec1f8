-- The MySQL migration of the same number explains the columns.

-- +goose Up
CREATE TABLE IF NOT EXISTS remote_executors (
    id              INTEGER PRIMARY KEY AUTOINCREMENT,
    name            TEXT    NOT NULL UNIQUE,
    urls            TEXT    NOT NULL,
    heartbeats      TEXT    NOT NULL,
    routing         TEXT    NOT NULL,
    timeout_seconds INTEGER NOT NULL,
    max_attempts    INTEGER NOT NULL,
    concurrency     INTEGER NOT NULL,
    secret          TEXT    NOT NULL,
    created_at      INTEGER NOT NULL
);

CREATE TABLE IF NOT EXISTS remote_shards (
    firing      TEXT    NOT NULL,
    shard_index INTEGER NOT NULL,
    task_id     INTEGER NOT NULL,
    url         TEXT    NOT NULL,
    done        INTEGER NOT NULL,
    PRIMARY KEY (firing, shard_index)
) WITHOUT ROWID;

CREATE TABLE IF NOT EXISTS schedules (
    id                  INTEGER PRIMARY KEY AUTOINCREMENT,
    name                TEXT    NOT NULL UNIQUE,
    executor            TEXT    NOT NULL,
    params              BLOB,
    cron                TEXT    NOT NULL,
    time_zone           TEXT    NOT NULL,
    fixed_rate_seconds  INTEGER NOT NULL,
    fixed_delay_seconds INTEGER NOT NULL,
    misfire             TEXT    NOT NULL,
    overlap             TEXT    NOT NULL,
    paused              INTEGER NOT NULL,
    built_in            INTEGER NOT NULL,
    next_at             INTEGER NOT NULL,
    last_at             INTEGER NOT NULL,
    created_at          INTEGER NOT NULL
);

CREATE TABLE IF NOT EXISTS schedule_runs (
    id            INTEGER PRIMARY KEY AUTOINCREMENT,
    schedule_id   INTEGER NOT NULL,
    executor      TEXT    NOT NULL,
    scheduled_at  INTEGER NOT NULL,
    requested_by  TEXT    NOT NULL,
    outcome       TEXT    NOT NULL,
    skip_reason   TEXT    NOT NULL,
    skipped_until INTEGER NOT NULL,
    started_at    INTEGER NOT NULL,
    finished_at   INTEGER NOT NULL,
    node          TEXT    NOT NULL,
    failures      INTEGER NOT NULL,
    error         TEXT    NOT NULL,
    result        BLOB
);
CREATE INDEX IF NOT EXISTS schedule_runs_history ON schedule_runs (schedule_id);
CREATE INDEX IF NOT EXISTS schedule_runs_finish ON schedule_runs (finished_at, schedule_id);
