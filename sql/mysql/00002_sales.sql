-- A deadline here is the object's own. The campaign's end caps it when it is
-- read, so moving the end rewrites no row.

-- +goose NO TRANSACTION
-- +goose Up
CREATE TABLE IF NOT EXISTS teams (
    id            BIGINT         NOT NULL AUTO_INCREMENT PRIMARY KEY,
    promotion_id  BIGINT         NOT NULL,
    merchant_id   VARBINARY(512) NOT NULL,
    status        VARBINARY(16)  NOT NULL,
    size          BIGINT         NOT NULL,
    seats_taken   BIGINT         NOT NULL, -- the counts stay as they were when the team finished
    paid_count    BIGINT         NOT NULL,
    virtual_count BIGINT         NOT NULL,
    deadline      BIGINT         NOT NULL,
    created_at    BIGINT         NOT NULL,
    finished_at   BIGINT         NOT NULL,
    KEY teams_promotion (promotion_id),
    KEY teams_merchant (merchant_id),
    KEY teams_status (status, promotion_id)
) ENGINE = InnoDB;

CREATE TABLE IF NOT EXISTS orders (
    id            BIGINT         NOT NULL AUTO_INCREMENT PRIMARY KEY,
    order_no      VARBINARY(512) NOT NULL,
    promotion_id  BIGINT         NOT NULL,
    merchant_id   VARBINARY(512) NOT NULL,
    team_id       BIGINT         NOT NULL,
    buyer_id      VARBINARY(512) NOT NULL,
    sku           VARBINARY(512) NOT NULL,
    quantity      BIGINT         NOT NULL,
    amount        BIGINT         NOT NULL,
    currency      VARBINARY(3)   NOT NULL,
    status        VARBINARY(16)  NOT NULL,
    cancel_reason VARBINARY(16)  NOT NULL,
    founder       BOOLEAN        NOT NULL, -- it opened the team
    leader        BOOLEAN        NOT NULL, -- it leads the team now
    payment_id    VARBINARY(512) NOT NULL, -- the one that was accepted
    deadline      BIGINT         NOT NULL,
    created_at    BIGINT         NOT NULL,
    paid_at       BIGINT         NOT NULL,
    finished_at   BIGINT         NOT NULL,
    UNIQUE KEY orders_no (order_no),
    KEY orders_team (team_id),
    KEY orders_buyer (buyer_id, promotion_id),
    KEY orders_promotion (promotion_id),
    KEY orders_merchant (merchant_id),
    KEY orders_status (status, promotion_id, id, buyer_id, quantity, amount) -- it covers the stats
) ENGINE = InnoDB;

-- A row to lock while a buyer's orders are counted against a limit.
CREATE TABLE IF NOT EXISTS buyers (
    promotion_id BIGINT         NOT NULL,
    buyer_id     VARBINARY(512) NOT NULL,
    PRIMARY KEY (promotion_id, buyer_id)
) ENGINE = InnoDB;

CREATE TABLE IF NOT EXISTS payments (
    id          VARBINARY(512) NOT NULL PRIMARY KEY,
    order_id    BIGINT         NOT NULL,
    amount      BIGINT         NOT NULL,
    received_at BIGINT         NOT NULL
) ENGINE = InnoDB;

CREATE TABLE IF NOT EXISTS refunds (
    id           BIGINT         NOT NULL AUTO_INCREMENT PRIMARY KEY,
    payment_id   VARBINARY(512) NOT NULL,
    order_no     VARBINARY(512) NOT NULL,
    promotion_id BIGINT         NOT NULL,
    merchant_id  VARBINARY(512) NOT NULL,
    team_id      BIGINT         NOT NULL,
    amount       BIGINT         NOT NULL,
    currency     VARBINARY(3)   NOT NULL,
    reason       VARBINARY(32)  NOT NULL,
    status       VARBINARY(16)  NOT NULL,
    attempt      BIGINT         NOT NULL,
    detail       VARCHAR(2000)  NOT NULL,
    created_at   BIGINT         NOT NULL,
    finished_at  BIGINT         NOT NULL,
    UNIQUE KEY refunds_payment (payment_id),
    KEY refunds_order (order_no),
    KEY refunds_promotion (promotion_id),
    KEY refunds_merchant (merchant_id),
    KEY refunds_status (status)
) ENGINE = InnoDB CHARSET = utf8mb4 COLLATE = utf8mb4_bin;
