-- +goose NO TRANSACTION
-- +goose Up
CREATE TABLE IF NOT EXISTS webhooks (
    id            BIGINT        NOT NULL AUTO_INCREMENT PRIMARY KEY,
    url           VARCHAR(2000) NOT NULL,
    events        TEXT          NOT NULL, -- a JSON array of types, empty for all
    secret        VARBINARY(64) NOT NULL, -- in the clear, since signing needs it
    created_at    BIGINT        NOT NULL,
    deleted       BOOLEAN       NOT NULL, -- the row stays until its deliveries have been cleared away
    feed_cursor   BIGINT        NOT NULL, -- the feed has been dispatched up to here
    replay_cursor BIGINT        NOT NULL, -- a replay is under way while this is short of its end
    replay_end    BIGINT        NOT NULL,
    replay_since  BIGINT        NOT NULL
) ENGINE = InnoDB CHARSET = utf8mb4 COLLATE = utf8mb4_bin;

CREATE TABLE IF NOT EXISTS deliveries (
    id              BIGINT        NOT NULL AUTO_INCREMENT PRIMARY KEY,
    webhook_id      BIGINT        NOT NULL,
    event_id        BIGINT        NOT NULL,
    event_type      VARBINARY(32) NOT NULL,
    status          VARBINARY(16) NOT NULL,
    created_at      BIGINT        NOT NULL,
    attempts        INT           NOT NULL,
    attempted_at    BIGINT        NOT NULL, -- this and the rest are of the latest attempt
    response_status INT           NOT NULL,
    error           TEXT          NOT NULL,
    KEY deliveries_webhook (webhook_id),
    KEY deliveries_status (webhook_id, status)
) ENGINE = InnoDB CHARSET = utf8mb4 COLLATE = utf8mb4_bin;
