package main

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/pintuan/pintuan/internal/testing/servers"
)

// stage runs pintuan and the shop, and sends them requests.
type stage struct {
	ctx     context.Context // ends when either program does
	stop    context.CancelCauseFunc
	running sync.WaitGroup

	bin, dir            string
	serviceURL, shopURL string
	keys                map[string]string // by role
	shopSays            chan string
}

func newStage(ctx context.Context, bin string) (s *stage, err error) {
	s = &stage{bin: bin, keys: map[string]string{}, shopSays: make(chan string, 100)}
	s.ctx, s.stop = context.WithCancelCause(ctx)
	s.dir, err = os.MkdirTemp("", "pintuan-demo-")
	return s, err
}

func (s *stage) close() {
	s.stop(nil)
	s.running.Wait()
	_ = os.RemoveAll(s.dir) // a temporary folder
}

// setUp does what an admin does once, and then starts the shop.
func (s *stage) setUp() error {
	if err := s.startService(); err != nil {
		return err
	}
	port, err := servers.FreePort()
	if err != nil {
		return err
	}
	s.shopURL = "http://127.0.0.1:" + port

	var webhook, executor struct{ Secret string }
	if err := cmp.Or(
		s.api("admin", "POST /webhooks", `{"url": "`+s.shopURL+`/events", "events": ["order.confirmed", "refund.requested"]}`, &webhook),
		s.api("admin", "PUT /executors/courier", `{}`, &executor),
		s.api("ops", "PUT /schedules/courier", `{"executor": "courier", "cron": "0/10 * * * * ?"}`, nil),
	); err != nil {
		return err
	}
	shop := s.command("shop", "-listen", "127.0.0.1:"+port, "-pintuan", s.serviceURL)
	shop.Env = append(shop.Env, "SHOP_KEY="+s.keys["shop"], "SHOP_WEBHOOK_SECRET="+webhook.Secret, "SHOP_COURIER_SECRET="+executor.Secret)
	return s.start(shop, func(line string) {
		select {
		case s.shopSays <- line:
		case <-s.ctx.Done():
		}
	})
}

func (s *stage) startService() (err error) {
	if _, err := s.pintuan("migrate"); err != nil {
		return err
	}
	for _, role := range []string{"admin", "ops", "shop", "merchant"} {
		args := []string{"key", "create", "--name", role, "--role", role}
		if role == "merchant" {
			args = append(args, "--merchant-id", "tea-house")
		}
		if s.keys[role], err = s.pintuan(args...); err != nil {
			return err
		}
	}
	listening := make(chan string, 1)
	err = s.start(s.command("pintuan", "serve", "--listen", "127.0.0.1:0"), func(line string) {
		if url, ok := strings.CutPrefix(line, "Listening on "); ok {
			listening <- url
		}
	})
	if err != nil {
		return err
	}
	for s.serviceURL == "" || s.call(http.MethodGet, s.serviceURL+"/readyz", "", "", nil) != nil {
		select {
		case s.serviceURL = <-listening:
		case <-time.After(50 * time.Millisecond):
		case <-s.ctx.Done():
			return context.Cause(s.ctx)
		}
	}
	return nil
}

// command keeps the user's own settings out, so that the demo cannot reach a real database.
func (s *stage) command(program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(s.ctx, filepath.Join(s.bin, program), args...)
	cmd.Env = slices.DeleteFunc(os.Environ(), func(setting string) bool { return strings.HasPrefix(setting, "PINTUAN_") })
	cmd.Env = append(cmd.Env, "PINTUAN_SQLITE_PATH="+filepath.Join(s.dir, "pintuan.db"))
	return cmd
}

// pintuan runs a command to its end, and returns what it printed.
func (s *stage) pintuan(args ...string) (string, error) {
	cmd := s.command("pintuan", args...)
	cmd.Stderr = os.Stderr
	printed, err := cmd.Output()
	return strings.TrimSpace(string(printed)), err
}

// start runs a program until the stage closes, and hands over each line that it prints.
func (s *stage) start(cmd *exec.Cmd, hear func(line string)) error {
	output, err := cmd.StdoutPipe()
	if err != nil {
		return err
	}
	cmd.Stderr = cmd.Stdout
	if err := cmd.Start(); err != nil {
		return err
	}
	s.running.Go(func() {
		var last string
		for lines := bufio.NewScanner(output); lines.Scan(); hear(last) {
			last = lines.Text()
		}
		_ = cmd.Wait() // ProcessState has the result.
		s.stop(fmt.Errorf("%s has stopped (%s): %s", cmd.Path, cmd.ProcessState, last))
	})
	return nil
}

// api sends pintuan a request such as "GET /teams", with a role's key.
func (s *stage) api(role, request, body string, reply any) error {
	method, path, _ := strings.Cut(request, " ")
	return s.call(method, s.serviceURL+"/api/v1"+path, s.keys[role], body, reply)
}

func (s *stage) shop(path, body string, reply any) error {
	return s.call(http.MethodPost, s.shopURL+path, "", body, reply)
}

func (s *stage) call(method, url, key, body string, reply any) error {
	request, err := http.NewRequestWithContext(s.ctx, method, url, strings.NewReader(body))
	if err != nil {
		return err
	}
	request.Header.Set("Authorization", "Bearer "+key)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	content, err := io.ReadAll(response.Body)
	switch {
	case err == nil && response.StatusCode/100 != 2:
		return fmt.Errorf("%s %s: %s %s", method, url, response.Status, content)
	case err == nil && reply != nil:
		return json.Unmarshal(content, reply)
	}
	return err
}
