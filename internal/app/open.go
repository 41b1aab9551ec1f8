package app

import (
	"context"
	"errors"
	"fmt"

	"github.com/pintuan/pintuan/config"
	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/trigger"
	"github.com/pintuan/pintuan/trigger/rabbitmq"
	"github.com/pintuan/pintuan/trigger/redis"
)

// Open connects to what the settings name, migrates the database and wires a node.
func Open(ctx context.Context, cfg config.Config) (*App, error) {
	options, closeTimer, err := Timer(cfg)
	if err != nil {
		return nil, err
	}
	db, err := Database(cfg).Open(ctx)
	if err != nil {
		return nil, errors.Join(err, closeTimer())
	}
	a := New(db, cfg, options)
	a.closeTimer = closeTimer
	// The heartbeat starts a deadline hold if an outage has just ended. That must happen before the first request.
	_ = a.Node.Heartbeat(ctx) // Run repeats it, and reports a failure
	return a, nil
}

// Close closes the connections that [Open] has made.
func (a *App) Close() error {
	_ = a.closeTimer() // A failure loses nothing, since every task is in the database.
	return a.DB.Close()
}

// Database returns the settings of the database.
func Database(cfg config.Config) database.Settings {
	return database.Settings{MySQLDSN: cfg.MySQLDSN, MySQLConnections: cfg.MySQLConnections, SQLitePath: cfg.SQLitePath}
}

// Timer returns the engine's options with the timer and the markers that the settings choose.
// It connects to nothing. Call closeTimer once the engine has stopped.
func Timer(cfg config.Config) (engine trigger.Options, closeTimer func() error, err error) {
	closeTimer = func() error { return nil }
	if cfg.RabbitMQURL != "" {
		broker, err := rabbitmq.New(cfg.RabbitMQURL, cfg.Namespace)
		if err != nil {
			return engine, nil, fmt.Errorf("PINTUAN_RABBITMQ_URL: %w", err)
		}
		engine.Timer, closeTimer = broker, broker.Close
	}
	if cfg.RedisURL == "" {
		return engine, closeTimer, nil
	}
	store, err := redis.New(cfg.RedisURL, cfg.Namespace)
	if err != nil {
		return engine, nil, fmt.Errorf("PINTUAN_REDIS_URL: %w", err)
	}
	if engine.Timer == nil {
		engine.Timer = store
	} else {
		engine.Markers = store
	}
	closeBroker := closeTimer
	return engine, func() error { return errors.Join(closeBroker(), store.Close()) }, nil
}
