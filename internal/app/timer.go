package app

import (
	"errors"
	"fmt"

	"github.com/redis/go-redis/v9/logging"

	"github.com/pintuan/pintuan/config"
	"github.com/pintuan/pintuan/trigger"
	"github.com/pintuan/pintuan/trigger/rabbitmq"
	"github.com/pintuan/pintuan/trigger/redis"
)

// go-redis would log every failed dial, and takes its logger only as a global.
func init() { logging.Disable() }

// Timer returns the options with the timer and the markers that the settings
// choose, and the function that closes those once the engine has stopped. It
// connects to nothing.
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
