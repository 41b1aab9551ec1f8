-- Each statement is skipped, or does the same again, if a start that was cut short has run it.

-- +goose NO TRANSACTION
-- +goose Up

SET @statement = IF(EXISTS (SELECT 1 FROM information_schema.columns WHERE table_schema = DATABASE() AND table_name = 'promotions' AND column_name = 'new_buyers_only'),
    'DO 0', 'ALTER TABLE promotions ADD COLUMN new_buyers_only BOOLEAN NOT NULL DEFAULT FALSE');
PREPARE change_table FROM @statement;
EXECUTE change_table;

-- tiers is a JSON array of the tiers after the first, or empty.
SET @statement = IF(EXISTS (SELECT 1 FROM information_schema.columns WHERE table_schema = DATABASE() AND table_name = 'goods' AND column_name = 'tiers'),
    'DO 0', 'ALTER TABLE goods ADD COLUMN leader_price BIGINT, ADD COLUMN tiers VARBINARY(512) NOT NULL DEFAULT ''''');
PREPARE change_table FROM @statement;
EXECUTE change_table;

-- A stored order has the team_size 0, which stands for its campaign's. any_team says that its checkout asked for any team.
SET @statement = IF(EXISTS (SELECT 1 FROM information_schema.columns WHERE table_schema = DATABASE() AND table_name = 'orders' AND column_name = 'team_size'),
    'DO 0', 'ALTER TABLE orders
    ADD COLUMN team_size       INT     NOT NULL DEFAULT 0,
    ADD COLUMN leader_discount BIGINT  NOT NULL DEFAULT 0,
    ADD COLUMN any_team        BOOLEAN NOT NULL DEFAULT FALSE');
PREPARE change_table FROM @statement;
EXECUTE change_table;

-- teams_vacant has the teams in the order in which "join": "any" fills them. vacancies counts the seats that such an order may take.
SET @statement = IF(EXISTS (SELECT 1 FROM information_schema.columns WHERE table_schema = DATABASE() AND table_name = 'teams' AND column_name = 'opened_by_any'),
    'DO 0', 'ALTER TABLE teams
    ADD COLUMN opened_by_any BOOLEAN NOT NULL DEFAULT FALSE,
    ADD COLUMN vacancies     BIGINT AS (IF(status = ''FORMING'' OR status = ''PENDING'' AND opened_by_any, size - seats_taken, 0)) STORED /*!80023 INVISIBLE */ /*M! INVISIBLE */,
    ADD COLUMN vacant_until  BIGINT AS (IF(deadline = 0, 9223372036854775807, deadline)) STORED /*!80023 INVISIBLE */ /*M! INVISIBLE */,
    ADD KEY teams_vacant (promotion_id, size, vacancies, vacant_until)');
PREPARE change_table FROM @statement;
EXECUTE change_table;
DEALLOCATE PREPARE change_table;

-- A forming team's deadline is at most a day after its campaign's present end.
UPDATE teams FORCE INDEX (teams_status) SET deadline = LEAST(vacant_until, COALESCE((
    SELECT COALESCE(s.ends_at, p.ends_at) + 86400000 FROM promotions p LEFT JOIN platform_sales s ON s.id = p.platform_sale_id WHERE p.id = teams.promotion_id
), deadline)) WHERE status = 'FORMING';

-- A group-buy's stock as a whole. The id is the campaign's. promotion/teamstock.go explains the columns.
CREATE TABLE IF NOT EXISTS team_stock (
    id         BIGINT  NOT NULL PRIMARY KEY,
    unlimited  BOOLEAN NOT NULL,
    units_left BIGINT  NOT NULL,
    held_units BIGINT  NOT NULL,
    free_seats BIGINT  NOT NULL
) ENGINE = InnoDB;

INSERT IGNORE INTO team_stock (id, unlimited, units_left, held_units, free_seats)
SELECT p.id, MIN(g.quota) = 0, SUM(g.quota - g.taken),
    (SELECT COALESCE(SUM(GREATEST(0, COALESCE(NULLIF(p.virtual_fill_min, 0), p.team_size) - t.seats_taken)), 0)
        FROM teams t WHERE t.status IN ('PENDING', 'FORMING') AND t.promotion_id = p.id),
    (SELECT COALESCE(SUM(t.free_seats), 0) FROM teams t WHERE t.status IN ('PENDING', 'FORMING') AND t.promotion_id = p.id)
FROM promotions p JOIN goods g ON g.promotion_id = p.id WHERE p.kind = 'group_buy' GROUP BY p.id, p.virtual_fill_min, p.team_size;

-- The live orders that have joined a team as new buyers. The unique key admits one for each buyer and merchant.
CREATE TABLE IF NOT EXISTS new_buyers (
    order_id     BIGINT         NOT NULL PRIMARY KEY,
    promotion_id BIGINT         NOT NULL,
    merchant_id  VARBINARY(512) NOT NULL,
    buyer_id     VARBINARY(512) NOT NULL,
    UNIQUE KEY new_buyers_buyer (buyer_id, merchant_id)
) ENGINE = InnoDB;
