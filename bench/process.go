package main

import (
	"context"
	"errors"
	"fmt"
	"net/rpc"
	"os"
	"os/exec"
	"sync"
	"syscall"
)

// process is the parent's end of a [Child].
type process struct {
	client *rpc.Client
	stop   func() error
}

func spawn(program string) (*process, error) {
	cmd := exec.Command(program)
	cmd.Env, cmd.Stderr = append(os.Environ(), childVariable+"=1"), os.Stderr
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} // Ctrl-C is the parent's to handle
	in, inErr := cmd.StdinPipe()
	out, outErr := cmd.StdoutPipe()
	if err := errors.Join(inErr, outErr); err != nil {
		return nil, err
	}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	client := rpc.NewClient(duplex{out, in})
	return &process{client, sync.OnceValue(func() error { return errors.Join(client.Close(), cmd.Wait()) })}, nil
}

// call calls one of [Child]'s methods.
func call[Reply any](ctx context.Context, p *process, method string, args any) (reply Reply, err error) {
	select {
	case done := <-p.client.Go("Child."+method, args, new(Reply), nil).Done:
		reply, err = *done.Reply.(*Reply), done.Error
	case <-ctx.Done():
		err = ctx.Err()
	}
	if err != nil {
		err = fmt.Errorf("%s: %w", method, err)
	}
	return reply, err
}

func (p *process) usage(ctx context.Context) (Usage, error) {
	return call[Usage](ctx, p, "Usage", None(false))
}

func (p *process) await(ctx context.Context, executor string, keys ...string) ([]Firing, error) {
	return call[[]Firing](ctx, p, "Await", Tasks{executor, keys})
}
