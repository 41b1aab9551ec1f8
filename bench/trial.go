package main

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/pintuan/pintuan/internal/auth"
	"github.com/pintuan/pintuan/internal/database"
)

// trial is one run of one entrant, on a database of its own.
type trial struct {
	*lab
	entrant
	scenario string
	run      int
	// name is the database's, and the namespace on the brokers.
	name string
	// ofRelease says that the node and the database's tables are those of [releaseCommit].
	ofRelease bool
	cleanups

	mysqlDSN, sqlitePath string
	// db is for setting the scene and checking the outcome.
	db *database.DB
	// process is the one that is measured; api reaches it while that is the product.
	process *process
	api     client
	// shop has a stored key, as a checkout would, where api has the one from the settings.
	shop client
}

// begin starts the product on an empty database.
func (t *trial) begin(ctx context.Context) error {
	if t.Database == "sqlite" {
		dir, err := t.tempDir()
		if err != nil {
			return err
		}
		t.sqlitePath = filepath.Join(dir, "pintuan.db")
	} else {
		mysql, err := t.mysql()
		if err != nil {
			return err
		}
		if err := mysql.Exec(ctx, "CREATE DATABASE "+t.name); err != nil {
			return err
		}
		t.onClose(func() error { return mysql.Exec(context.Background(), "DROP DATABASE "+t.name) })
		t.mysqlDSN = mysql.DSN(t.name)
	}
	if err := t.connect(ctx); err != nil {
		return err
	}
	if _, err := t.startNode(ctx); err != nil {
		return err
	}
	key, err := ask[auth.Key](ctx, t.api, "POST /keys", auth.Identity{Name: "checkout", Role: auth.Shop})
	t.shop.key = key.Secret
	return err
}

func (t *trial) connect(ctx context.Context) (err error) {
	if t.db, err = database.Open(ctx, t.mysqlDSN, t.sqlitePath); err == nil {
		t.onClose(t.db.Close)
	}
	return err
}

// replaceProcess stops the process that runs, if any, and starts another.
func (t *trial) replaceProcess() error {
	if t.process != nil {
		if err := t.process.stop(); err != nil {
			return err
		}
	}
	program, err := t.program()
	if err != nil {
		return err
	}
	next, err := spawn(program)
	if err == nil {
		t.process = next
		t.onClose(next.stop)
	}
	return err
}

// startNode starts the product, and returns how long it took to be ready with a healthy timer.
func (t *trial) startNode(ctx context.Context) (took time.Duration, err error) {
	settings := map[string]string{"mysql-dsn": t.mysqlDSN, "sqlite-path": t.sqlitePath, "namespace": t.name, "admin-key": adminKey}
	var rabbitErr, redisErr error
	if t.Timer == "rabbitmq" {
		settings["rabbitmq-url"], rabbitErr = t.rabbitMQURL(ctx)
	}
	if t.Timer == "rabbitmq" || t.Timer == "redis" { // beside RabbitMQ, it keeps the markers
		settings["redis-url"], redisErr = t.redisURL(ctx)
	}
	if t.process != nil {
		err = t.process.stop()
	}
	began := time.Now()
	if err := errors.Join(err, rabbitErr, redisErr, t.replaceProcess()); err != nil {
		return 0, err
	}
	addr, err := call[string](ctx, t.process, "Node", settings)
	if err != nil {
		return 0, err
	}
	t.api, t.shop = newClient(addr, adminKey), newClient(addr, t.shop.key)
	err = until(ctx, 2*time.Millisecond, func() (bool, error) {
		status, reply, err := t.api.send(ctx, "GET /readyz", nil)
		if err != nil {
			return false, err
		}
		var state struct{ Timer struct{ Healthy bool } }
		err = json.Unmarshal(reply, &state)
		return status == http.StatusOK && state.Timer.Healthy, err
	})
	return time.Since(began), err
}

// startPeer puts the peer in the place of the product, which has created the campaigns.
func (t *trial) startPeer(ctx context.Context, server string, campaigns []campaign) error {
	if err := t.replaceProcess(); err != nil {
		return err
	}
	_, err := call[None](ctx, t.process, "Peer", Assignment{
		t.Contender, t.mysqlDSN, t.sqlitePath, server, t.name, t.flags.Connections, campaigns,
	})
	return err
}

// profile starts the product's CPU profile, if one was asked for.
func (t *trial) profile(ctx context.Context) error { return t.profilePhase(ctx, "") }

// profilePhase is profile for a scenario that has several. A phase's name is part of its file's.
func (t *trial) profilePhase(ctx context.Context, phase string) error {
	if t.flags.Profiles == "" || t.Contender != product {
		return nil
	}
	if err := os.MkdirAll(t.flags.Profiles, 0o755); err != nil {
		return err
	}
	name := strings.TrimSuffix(strings.Join([]string{t.scenario, t.Timer, t.Database, phase}, "-"), "-")
	_, err := call[None](ctx, t.process, "Profile", filepath.Join(t.flags.Profiles, name+".pprof"))
	return err
}

func (t *trial) endProfile(ctx context.Context) (err error) {
	if t.Contender == product {
		_, err = call[None](ctx, t.process, "Profile", "")
	}
	return err
}

func (t *trial) rabbitMQURL(context.Context) (string, error) {
	server, err := t.rabbitMQ()
	if err != nil {
		return "", err
	}
	return server.URL(), nil
}

func (t *trial) redisURL(context.Context) (string, error) {
	server, err := t.redis()
	if err != nil {
		return "", err
	}
	return server.URL(), nil
}

func (t *trial) postgresURL(ctx context.Context) (string, error) {
	server, err := t.postgres()
	if err != nil {
		return "", err
	}
	t.onClose(func() error { return server.Exec(context.Background(), "DROP DATABASE IF EXISTS "+t.name+" (FORCE)") })
	return server.URL(t.name), server.Exec(ctx, "CREATE DATABASE "+t.name)
}
