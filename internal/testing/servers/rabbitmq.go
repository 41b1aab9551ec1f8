package servers

import (
	"context"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"

	amqp "github.com/rabbitmq/amqp091-go"
)

// RabbitMQ is a broker with no plugins. Its user and virtual host are not the
// default ones, so that nothing comes to depend on those.
type RabbitMQ struct {
	Server
	scripts, node string
}

// withEPMD runs the broker beside a port mapper of its own. Left alone, Erlang
// starts one that detaches itself and stays.
const withEPMD = `epmd & exec "$0"`

// StartRabbitMQ starts a broker in dir, with the data that dir has.
func StartRabbitMQ(dir string) (*RabbitMQ, error) {
	mapper, err := FreePort()
	if err != nil {
		return nil, err
	}
	r, err := newRabbitMQ(dir, "pintuan@localhost", mapper, "")
	if err != nil {
		return nil, err
	}
	r.argv = append([]string{"sh", "-c", withEPMD}, r.argv...)
	return r, r.Start()
}

// newRabbitMQ prepares a node, for the port mapper at a port and with more settings.
func newRabbitMQ(dir, node, mapper, settings string) (*RabbitMQ, error) {
	const debian = "/usr/lib/rabbitmq/bin"
	script, err := find("rabbitmq-server", debian, "/opt/homebrew/sbin", "/usr/local/sbin")
	if err != nil {
		return nil, err
	}
	r := &RabbitMQ{scripts: filepath.Dir(script), node: node}
	if r.scripts == "/usr/sbin" || r.scripts == "/sbin" { // a wrapper that changes user
		r.scripts = debian
	}
	var port, distribution string
	if err := freePorts(&port, &distribution); err != nil {
		return nil, err
	}
	conf := filepath.Join(dir, "rabbitmq.conf")
	if err := os.WriteFile(conf, []byte("default_vhost = shop\ndefault_user = pintuan\ndefault_pass = "+Password+"\n"+settings), 0o600); err != nil {
		return nil, err
	}

	// The +sbwt flags stop busy-waiting. +P and +Q shrink the tables of processes and ports, which Erlang fills in as it boots.
	const erlang = "-start_epmd false -kernel inet_dist_use_interface {127,0,0,1} +sbwt none +sbwtdcpu none +sbwtdio none +P 32768 +Q 4096"
	r.Server = Server{Addr: "127.0.0.1:" + port, dir: dir, argv: []string{filepath.Join(r.scripts, "rabbitmq-server")}}
	r.env = []string{"HOME=" + dir, "ERL_EPMD_ADDRESS=127.0.0.1", "ERL_EPMD_PORT=" + mapper}
	for name, value := range map[string]string{
		"NODENAME": node, "NODE_IP_ADDRESS": "127.0.0.1", "NODE_PORT": port, "DIST_PORT": distribution,
		"MNESIA_BASE": filepath.Join(dir, "data"), "LOG_BASE": dir, "LOGS": "-", "CONFIG_FILE": conf,
		"ENABLED_PLUGINS_FILE": filepath.Join(dir, "plugins"), "CONF_ENV_FILE": filepath.Join(dir, "env"),
		"SERVER_ADDITIONAL_ERL_ARGS": erlang, "CTL_ERL_ARGS": erlang,
	} {
		r.env = append(r.env, "RABBITMQ_"+name+"="+value)
	}
	r.ready = func(context.Context) error {
		conn, err := amqp.Dial(r.URL())
		if err != nil {
			return err
		}
		return conn.Close()
	}
	return r, nil
}

// URL returns the broker's URL.
func (r *RabbitMQ) URL() string {
	return (&url.URL{Scheme: "amqp", User: url.UserPassword("pintuan", Password), Host: r.Addr, Path: "/shop"}).String()
}

// Ctl runs rabbitmqctl on the broker.
func (r *RabbitMQ) Ctl(ctx context.Context, args ...string) error {
	_, err := r.ctl(ctx, args...)
	return err
}

func (r *RabbitMQ) ctl(ctx context.Context, args ...string) (string, error) {
	cmd := exec.CommandContext(ctx, filepath.Join(r.scripts, "rabbitmqctl"), args...)
	cmd.Dir, cmd.Env = r.dir, append(os.Environ(), r.env...)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true} // for the same reason as a server
	said, err := cmd.CombinedOutput()
	if err != nil {
		return "", fmt.Errorf("rabbitmqctl %s: %w\n%s", strings.Join(args, " "), err, said)
	}
	return string(said), nil
}
