package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pintuan/pintuan/internal/testing/testenv"
)

func TestMain(m *testing.M) { testenv.MainWaiting(m, 6) }

// programs is the folder of the built commands.
type programs string

func (programs) Kill() {}

var built = testenv.Shared(func(dir string) (programs, error) {
	commands := []string{"cmd/pintuan", "internal/testing/stack"}
	for _, folder := range commands {
		if _, err := os.ReadDir("../" + folder); err != nil { // so that go test forgets its cached result when they change
			return "", err
		}
	}
	return programs(dir), testenv.BuildIn(dir, commands...)
})

// settings are variables, by name without PINTUAN_.
type settings map[string]string

// process is a command that has been started.
type process struct {
	t        *testing.T
	cmd      *exec.Cmd
	out, log testenv.Output
	exited   chan struct{}
}

// tethered becomes a command, and kills it once descriptor 3 closes. That
// happens however the test ends, so no node outlives a crashed test.
const tethered = `(read -r _ <&3; kill -9 0) >/dev/null 2>&1 & exec "$@" 3<&-`

// spawn launches one of the built programs.
func spawn(t *testing.T, env settings, stdin, program string, args ...string) *process {
	t.Helper()
	return launch(t, env, stdin, append([]string{filepath.Join(string(built(t)), program)}, args...)...)
}

// launch starts a command in an empty folder, with no settings but those given.
func launch(t *testing.T, env settings, stdin string, command ...string) *process {
	t.Helper()
	p := &process{t: t, exited: make(chan struct{})}
	p.cmd = exec.Command("sh", append([]string{"-c", tethered, "sh"}, command...)...)
	p.cmd.Env = slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "PINTUAN_") })
	p.cmd.Env = append(p.cmd.Env, "GORACE=atexit_sleep_ms=0") // or each command would take a second more
	for name, value := range env {
		p.cmd.Env = append(p.cmd.Env, "PINTUAN_"+name+"="+value)
	}
	theirs, ours, err := os.Pipe()
	require.NoError(t, err)
	defer theirs.Close()
	p.cmd.Dir, p.cmd.ExtraFiles, p.cmd.SysProcAttr = t.TempDir(), []*os.File{theirs}, &syscall.SysProcAttr{Setpgid: true}
	p.cmd.Stdin, p.cmd.Stdout, p.cmd.Stderr = strings.NewReader(stdin), &p.out, &p.log
	require.NoError(t, p.cmd.Start())
	go func() {
		defer close(p.exited)
		_ = p.cmd.Wait() // the exit code tells
	}()
	t.Cleanup(func() {
		require.NoError(t, ours.Close())
		<-p.exited
		assert.NotContains(t, p.log.String(), "DATA RACE")
		if t.Failed() {
			t.Logf("%.100s, process %d:\n%s%s", command, p.cmd.Process.Pid, p.out.String(), p.log.String())
		}
	})
	return p
}

// wait waits for the process to end, and returns its exit code.
func (p *process) wait() int {
	p.t.Helper()
	testenv.Receive(p.t, p.exited)
	return p.cmd.ProcessState.ExitCode()
}

// succeeds waits for a success, and returns what the process has printed.
func (p *process) succeeds() string {
	p.t.Helper()
	require.Zero(p.t, p.wait())
	return strings.TrimSpace(p.out.String())
}

// fails waits for a failure, and returns all that the process has said.
func (p *process) fails() string {
	p.t.Helper()
	require.Positive(p.t, p.wait())
	return p.out.String() + p.log.String()
}

func (p *process) signal(s syscall.Signal) *process {
	p.t.Helper()
	require.NoError(p.t, p.cmd.Process.Signal(s))
	return p
}

func (p *process) kill() { p.signal(syscall.SIGKILL).wait() }

func (p *process) stop() { p.signal(syscall.SIGTERM).succeeds() }

// printed returns the group of a pattern in what the process has printed so far, or nothing.
func (p *process) printed(pattern string) string {
	if match := regexp.MustCompile(pattern).FindStringSubmatch(p.out.String()); match != nil {
		return match[1]
	}
	return ""
}

// logs waits until the process has logged a text.
func (p *process) logs(text string) {
	p.t.Helper()
	testenv.Until(p.t, "the log says "+text, func() bool { return strings.Contains(p.log.String(), text) })
}
