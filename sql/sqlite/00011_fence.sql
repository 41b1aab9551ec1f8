-- The MySQL migration of the same number explains the changes.

-- +goose Up
ALTER TABLE events RENAME COLUMN refund_id TO refund;
DROP INDEX events_seq;
CREATE INDEX events_feed ON events (seq);
ALTER TABLE audit_log RENAME COLUMN key_id TO api_key_id;
ALTER TABLE remote_executors RENAME COLUMN heartbeats TO registered;
ALTER TABLE sign_ins RENAME COLUMN hash TO token_hash;
ALTER TABLE sign_in_attempts RENAME COLUMN subject TO subject_hash;
ALTER TABLE probes ADD COLUMN fence INTEGER;
