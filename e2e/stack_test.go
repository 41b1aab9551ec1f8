package e2e

import (
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/pintuan/pintuan/internal/testing/apptest"
	"github.com/pintuan/pintuan/internal/testing/testenv"
)

type running struct {
	parent, group int
	name          string
}

// processes lists the machine's, but for those that have ended.
func processes(t *testing.T) (all []running) {
	table, err := exec.Command("ps", "-A", "-o", "ppid=,pgid=,stat=,comm=").Output()
	require.NoError(t, err)
	for line := range strings.Lines(string(table)) {
		fields := strings.Fields(line)
		parent, _ := strconv.Atoi(fields[0])
		group, _ := strconv.Atoi(fields[1])
		if fields[2][0] != 'Z' {
			all = append(all, running{parent, group, filepath.Base(fields[len(fields)-1])})
		}
	}
	return all
}

func TestTheStackServesOnItsOwnServersAndAnInterruptStopsThemAll(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	start := func() *process {
		return spawn(t, settings{"LISTEN": "127.0.0.1:0", "ADMIN_KEY": apptest.AdminKey}, "", "stack", dir)
	}
	stack := start()
	require.Eventually(t, func() bool { return stack.printed("(Admin key)") != "" }, 4*time.Minute, 100*time.Millisecond)
	n := listening(stack).healthy()
	require.Equal(t, readiness{true, component{"mysql", true}, component{"rabbitmq", true}, &component{Healthy: true}}, n.readiness())
	n.punctual()
	site{t: t, settings: settings{"CONFIG": n.printed(`--config (.+)`)}}.sound()
	require.Contains(t, start().fails(), "another stack runs in")

	groups := map[int]bool{} // each server has one
	for _, p := range processes(t) {
		if pid := stack.cmd.Process.Pid; p.parent == pid && p.group != pid {
			groups[p.group] = true
		}
	}
	servers := func() (names []string) {
		for _, p := range processes(t) {
			if groups[p.group] {
				names = append(names, p.name)
			}
		}
		return names
	}
	require.Subset(t, servers(), []string{"mysqld", "beam.smp", "epmd", "redis-server"})
	n.signal(syscall.SIGINT).succeeds()
	testenv.Until(t, "no server is left", func() bool { return servers() == nil })
}
