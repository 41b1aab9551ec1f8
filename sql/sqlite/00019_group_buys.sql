-- The MySQL migration of the same number explains the changes.

-- +goose Up
ALTER TABLE promotions ADD COLUMN new_buyers_only INTEGER NOT NULL DEFAULT 0;

ALTER TABLE goods ADD COLUMN leader_price INTEGER;
ALTER TABLE goods ADD COLUMN tiers        TEXT NOT NULL DEFAULT '';

ALTER TABLE orders ADD COLUMN team_size       INTEGER NOT NULL DEFAULT 0;
ALTER TABLE orders ADD COLUMN leader_discount INTEGER NOT NULL DEFAULT 0;
ALTER TABLE orders ADD COLUMN any_team        INTEGER NOT NULL DEFAULT 0;

ALTER TABLE teams ADD COLUMN opened_by_any INTEGER NOT NULL DEFAULT 0;
ALTER TABLE teams ADD COLUMN vacancies     INTEGER AS (IIF(status = 'FORMING' OR status = 'PENDING' AND opened_by_any, size - seats_taken, 0));
ALTER TABLE teams ADD COLUMN vacant_until  INTEGER AS (IIF(deadline = 0, 9223372036854775807, deadline));
CREATE INDEX teams_vacant ON teams (promotion_id, size, vacancies, vacant_until);

UPDATE teams SET deadline = MIN(vacant_until, COALESCE((
    SELECT COALESCE(s.ends_at, p.ends_at) + 86400000 FROM promotions p LEFT JOIN platform_sales s ON s.id = p.platform_sale_id WHERE p.id = teams.promotion_id
), deadline)) WHERE status = 'FORMING';

CREATE TABLE team_stock (
    id         INTEGER NOT NULL PRIMARY KEY,
    unlimited  INTEGER NOT NULL,
    units_left INTEGER NOT NULL,
    held_units INTEGER NOT NULL,
    free_seats INTEGER NOT NULL
);

INSERT INTO team_stock (id, unlimited, units_left, held_units, free_seats)
SELECT p.id, MIN(g.quota) = 0, SUM(g.quota - g.taken),
    (SELECT COALESCE(SUM(MAX(0, COALESCE(NULLIF(p.virtual_fill_min, 0), p.team_size) - t.seats_taken)), 0)
        FROM teams t WHERE t.status IN ('PENDING', 'FORMING') AND t.promotion_id = p.id),
    (SELECT COALESCE(SUM(t.free_seats), 0) FROM teams t WHERE t.status IN ('PENDING', 'FORMING') AND t.promotion_id = p.id)
FROM promotions p JOIN goods g ON g.promotion_id = p.id WHERE p.kind = 'group_buy' GROUP BY p.id;

CREATE TABLE new_buyers (
    order_id     INTEGER NOT NULL PRIMARY KEY,
    promotion_id INTEGER NOT NULL,
    merchant_id  TEXT    NOT NULL,
    buyer_id     TEXT    NOT NULL
);
CREATE UNIQUE INDEX new_buyers_buyer ON new_buyers (buyer_id, merchant_id);
