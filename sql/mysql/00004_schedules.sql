-- +goose NO TRANSACTION
-- +goose Up
CREATE TABLE IF NOT EXISTS remote_executors (
    id              BIGINT         NOT NULL AUTO_INCREMENT PRIMARY KEY,
    name            VARBINARY(128) NOT NULL UNIQUE,
    urls            MEDIUMBLOB     NOT NULL, -- JSON: the listed instances
    heartbeats      MEDIUMBLOB     NOT NULL, -- JSON: when each instance that registered itself lapses
    routing         VARBINARY(16)  NOT NULL,
    timeout_seconds BIGINT         NOT NULL,
    max_attempts    BIGINT         NOT NULL,
    concurrency     BIGINT         NOT NULL,
    secret          VARBINARY(64)  NOT NULL,
    created_at      BIGINT         NOT NULL
) ENGINE = InnoDB;

-- How far each broadcast has got, until all its shards are done.
CREATE TABLE IF NOT EXISTS remote_shards (
    firing      VARBINARY(32) NOT NULL,
    shard_index BIGINT        NOT NULL,
    task_id     BIGINT        NOT NULL,
    url         BLOB          NOT NULL,
    done        BOOLEAN       NOT NULL,
    PRIMARY KEY (firing, shard_index)
) ENGINE = InnoDB;

CREATE TABLE IF NOT EXISTS schedules (
    id                  BIGINT          NOT NULL AUTO_INCREMENT PRIMARY KEY,
    name                VARBINARY(128)  NOT NULL UNIQUE,
    executor            VARBINARY(128)  NOT NULL,
    params              MEDIUMBLOB,
    cron                VARBINARY(1000) NOT NULL,
    time_zone           VARBINARY(64)   NOT NULL,
    fixed_rate_seconds  BIGINT          NOT NULL,
    fixed_delay_seconds BIGINT          NOT NULL,
    misfire             VARBINARY(16)   NOT NULL,
    overlap             VARBINARY(16)   NOT NULL,
    paused              BOOLEAN         NOT NULL,
    built_in            BOOLEAN         NOT NULL,
    next_at             BIGINT          NOT NULL, -- a task is due then, unless it is 0
    last_at             BIGINT          NOT NULL,
    created_at          BIGINT          NOT NULL
) ENGINE = InnoDB;

CREATE TABLE IF NOT EXISTS schedule_runs (
    id            BIGINT         NOT NULL AUTO_INCREMENT PRIMARY KEY,
    schedule_id   BIGINT         NOT NULL,
    executor      VARBINARY(128) NOT NULL,
    scheduled_at  BIGINT         NOT NULL,
    requested_by  VARBINARY(800) NOT NULL,
    outcome       VARBINARY(16)  NOT NULL,
    skip_reason   VARBINARY(16)  NOT NULL,
    skipped_until BIGINT         NOT NULL,
    started_at    BIGINT         NOT NULL,
    finished_at   BIGINT         NOT NULL, -- 0 while the run is queued or going
    node          VARBINARY(255) NOT NULL,
    failures      INT            NOT NULL,
    error         BLOB           NOT NULL,
    result        BLOB,
    KEY schedule_runs_history (schedule_id),
    KEY schedule_runs_finish (finished_at, schedule_id)
) ENGINE = InnoDB;
