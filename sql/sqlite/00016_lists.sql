-- The MySQL migration of the same number explains the changes.

-- +goose Up
DROP INDEX orders_promotion;
DROP INDEX orders_merchant;
DROP INDEX orders_status;
CREATE INDEX orders_status ON orders (status, promotion_id, created_at, id, buyer_id, quantity, amount);

DROP INDEX refunds_created;
DROP INDEX refunds_status;
DROP INDEX refunds_promotion_created;
DROP INDEX refunds_merchant_created;
DROP INDEX refunds_promotion;
DROP INDEX refunds_merchant;
CREATE INDEX refunds_promotion ON refunds (promotion_id, status, created_at);
CREATE INDEX refunds_merchant ON refunds (merchant_id, status, created_at);

ALTER TABLE teams ADD COLUMN free_seats INTEGER AS (IIF(status IN ('PENDING', 'FORMING'), size - seats_taken, 0));
ALTER TABLE teams ADD COLUMN timed_status TEXT AS (IIF(deadline = 0, '', status));
DROP INDEX teams_promotion;
CREATE INDEX teams_seats ON teams (status, promotion_id, free_seats);
CREATE INDEX teams_deadline ON teams (timed_status, promotion_id, deadline);

CREATE INDEX promotions_currency ON promotions (currency, merchant_id);
CREATE INDEX promotions_kind ON promotions (kind);
