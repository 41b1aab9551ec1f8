package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strconv"
	"syscall"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/pintuan/pintuan/internal/testing/servers"
)

// postgres is a private PostgreSQL, which holds River's queue.
type postgres struct {
	port string
	cmd  *exec.Cmd
}

func startPostgres(dir string) (*postgres, error) {
	installed, _ := filepath.Glob("/usr/lib/postgresql/*/bin") // the pattern is sound
	if len(installed) == 0 {
		return nil, errors.New("PostgreSQL is not installed; `scripts/install postgresql` installs it")
	}
	owner, err := handOver(dir)
	if err != nil {
		return nil, err
	}
	command := func(program string, args ...string) *exec.Cmd {
		cmd := exec.Command(filepath.Join(installed[len(installed)-1], program), append(args, "-D", "data")...)
		cmd.Dir, cmd.SysProcAttr = dir, &syscall.SysProcAttr{Credential: owner, Setpgid: true, Pdeathsig: syscall.SIGQUIT}
		return cmd
	}
	if said, err := command("initdb", "--username=postgres", "--auth=trust", "--no-sync", "--locale=C").CombinedOutput(); err != nil {
		return nil, fmt.Errorf("initdb: %w\n%s", err, said)
	}
	port, err := servers.FreePort()
	if err != nil {
		return nil, err
	}
	p := &postgres{port, command("postgres", "-h", "127.0.0.1", "-p", port, "-k", "", "-c", "shared_buffers=512MB")}
	if err := p.cmd.Start(); err != nil {
		return nil, err
	}

	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	var refusal error
	err = until(ctx, 50*time.Millisecond, func() (bool, error) {
		refusal = p.Exec(ctx, "SELECT 1")
		return refusal == nil, nil
	})
	if err != nil {
		p.Kill()
		return nil, fmt.Errorf("PostgreSQL did not come up: %w", refusal)
	}
	return p, nil
}

// handOver returns the user to run the server as, who then owns dir. That is
// the caller, but for root, whom PostgreSQL refuses.
func handOver(dir string) (*syscall.Credential, error) {
	if os.Geteuid() != 0 {
		return nil, nil
	}
	account, err := user.Lookup("postgres")
	if err != nil {
		return nil, err
	}
	uid, _ := strconv.Atoi(account.Uid) // numbers, on Linux
	gid, _ := strconv.Atoi(account.Gid)
	return &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}, os.Chown(dir, uid, gid)
}

func (p *postgres) URL(database string) string {
	return "postgres://postgres@127.0.0.1:" + p.port + "/" + database + "?sslmode=disable"
}

func (p *postgres) Exec(ctx context.Context, statement string) error {
	conn, err := pgx.Connect(ctx, p.URL("postgres"))
	if err != nil {
		return err
	}
	_, err = conn.Exec(ctx, statement)
	return errors.Join(err, conn.Close(ctx))
}

// Kill is PostgreSQL's immediate shutdown, which also frees its shared memory.
func (p *postgres) Kill() {
	_ = p.cmd.Process.Signal(syscall.SIGQUIT)
	_ = p.cmd.Wait() // it reports the signal
}
