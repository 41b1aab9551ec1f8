// Package pintuan is the whole service, for a Go program that embeds it: the
// API, the console and the engine that `pintuan serve` runs.
//
// Such a program can also change campaigns in Go, register executors of its own,
// and add their tasks in its own transactions. The log goes to [log/slog.Default].
package pintuan

import (
	"context"
	"net/http"

	"github.com/pintuan/pintuan/config"
	"github.com/pintuan/pintuan/internal/app"
	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/web"
	"github.com/pintuan/pintuan/promotion"
	"github.com/pintuan/pintuan/trigger"
)

// DB is the service's database. It embeds a *gorm.DB, for reading. Its method Write(ctx, func(tx *gorm.DB) error) runs a
// transaction, and runs it again after a deadlock.
type DB = database.DB

// Server embeds an *[http.Server]. Its methods Serve and ListenAndServe also limit the number of a request's headers.
type Server = web.Server

// Service is one node.
type Service struct{ node *app.App }

// Open connects to the database, migrates it and builds a node. Get the settings from [config.Load], which fills in the
// defaults. Open does not wait for a broker. It refuses to migrate while nodes of an earlier release are running.
func Open(ctx context.Context, cfg config.Config) (*Service, error) {
	if err := cfg.Check(); err != nil {
		return nil, err
	}
	node, err := app.Open(ctx, cfg)
	if err != nil {
		return nil, err
	}
	return &Service{node}, nil
}

// Handler serves the API, the console, health and metrics. The console's links
// start at the root, so give it a host or a port of its own. It ends a request whose body or reply stalls.
func (s *Service) Handler() http.Handler { return s.node.Handler }

// Server returns a new server for [Service.Handler], at the address in the setting Listen. It has the limits of `pintuan serve`
// on a request's headers and on idle connections, which a handler cannot enforce.
func (s *Service) Server() Server {
	server := web.NewServer(s.node.Handler, s.node.Log)
	server.Addr = s.node.Settings.Listen
	return server
}

// Run fires tasks and delivers webhooks until ctx ends, and then gives running work ten seconds to finish. It keeps going
// through outages of the database and the brokers.
func (s *Service) Run(ctx context.Context) error { return s.node.Run(ctx) }

// Close closes the connections. Call it once [Service.Run] has returned.
func (s *Service) Close() error { return s.node.Close() }

// DB returns the database.
func (s *Service) DB() *DB { return s.node.DB }

// Promotions returns the campaigns' service.
func (s *Service) Promotions() *promotion.Service { return s.node.Promotions }

// Engine returns the task engine. Give your executors names such as "shop:receipt", which cannot clash: a remote executor's
// name has no colon, and pintuan's own prefixes are "pintuan:" and "webhook:".
func (s *Service) Engine() *trigger.TimeTrigger { return s.node.Engine }
