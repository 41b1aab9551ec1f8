package servers

import (
	"os"
	"path/filepath"

	"golang.org/x/sync/errgroup"
)

// All is one server of each kind.
type All struct {
	MySQL    *MySQL
	RabbitMQ *RabbitMQ
	Redis    *Redis
}

// StartAll starts them together, in folders of dir that are named after them.
// After a failure, those that did start end with the process.
func StartAll(dir string, startMySQL func(dir string) (*MySQL, error)) (all All, err error) {
	var starting errgroup.Group
	starting.Go(func() error { return startIn(filepath.Join(dir, "mysql"), startMySQL, &all.MySQL) })
	starting.Go(func() error { return startIn(filepath.Join(dir, "rabbitmq"), StartRabbitMQ, &all.RabbitMQ) })
	starting.Go(func() error { return startIn(filepath.Join(dir, "redis"), StartRedis, &all.Redis) })
	err = starting.Wait()
	return all, err
}

func startIn[S any](dir string, start func(dir string) (S, error), server *S) (err error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	*server, err = start(dir)
	return err
}

// Kill ends them all.
func (a All) Kill() {
	a.MySQL.Kill()
	a.RabbitMQ.Kill()
	a.Redis.Kill()
}
