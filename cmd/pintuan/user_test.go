package main

import (
	"bufio"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pintuan/pintuan/internal/testenv"
)

// TestMain is also the program, so that the tests run it with no build of their own.
func TestMain(m *testing.M) {
	if os.Getenv("BE_THE_PROGRAM") != "" {
		main()
	} else {
		m.Run()
	}
}

// installation is the program with a database of its own.
type installation struct {
	t   *testing.T
	env []string
}

func install(t *testing.T, env ...string) installation {
	t.Parallel()
	return installation{t, append(env, "BE_THE_PROGRAM=1", "PINTUAN_SQLITE_PATH="+filepath.Join(t.TempDir(), "pintuan.db"))}
}

func (i installation) command(line string) *exec.Cmd {
	cmd := exec.CommandContext(i.t.Context(), os.Args[0], strings.Fields(line)...)
	cmd.Env = i.env
	return cmd
}

func (i installation) run(line, input string) (string, error) {
	cmd := i.command(line)
	cmd.Stdin = strings.NewReader(input)
	said, err := cmd.CombinedOutput()
	return strings.TrimSpace(string(said)), err
}

func (i installation) must(line, input string) string {
	said, err := i.run(line, input)
	require.NoError(i.t, err, said)
	return said
}

// serve starts a node, and returns its address and what it says up to its word on the console.
func (i installation) serve() (address, said string) {
	cmd := i.command("serve --listen 127.0.0.1:0")
	out, err := cmd.StdoutPipe()
	require.NoError(i.t, err)
	require.NoError(i.t, cmd.Start())
	i.t.Cleanup(func() { _ = cmd.Wait() }) // it reports the kill
	for lines := bufio.NewScanner(out); !strings.Contains(strings.ToLower(said), "console") && lines.Scan(); {
		said += lines.Text() + "\n"
	}
	address = regexp.MustCompile(`http://\S+`).FindString(said)
	testenv.Until(i.t, "it is ready", func() bool {
		reply, err := http.Get(address + "/readyz")
		require.NoError(i.t, err, said)
		return reply.Body.Close() == nil && reply.StatusCode == http.StatusOK
	})
	return address, said
}

func (i installation) signsIn(address, name, password string) bool {
	client := http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	reply, err := client.PostForm(address+"/sign-in", url.Values{"user": {name}, "password": {password}})
	require.NoError(i.t, err)
	defer reply.Body.Close()
	return len(reply.Cookies()) > 0
}

func TestOnlyTheFirstStartShowsAPasswordForTheConsole(t *testing.T) {
	i := install(t)
	address, said := i.serve()
	_, password, _ := strings.Cut(said, "Console password of the user admin, shown only this once: ")
	require.True(t, i.signsIn(address, "admin", strings.TrimSpace(password)), said)

	_, said = i.serve()
	require.NotContains(t, said, "only this once")
	require.Contains(t, said, "pintuan user create")
}

func TestTheUserCommandsHoldAtOnceOnARunningNode(t *testing.T) {
	i := install(t, "PINTUAN_ADMIN_KEY=an-admin-key-for-tests-only")
	address, said := i.serve()
	require.NotContains(t, said, "only this once")
	require.Contains(t, said, "pintuan user create")

	password := i.must("user create --name tea-desk --role merchant --merchant-id m-1", "")
	require.True(t, i.signsIn(address, "tea-desk", password))
	require.Regexp(t, `"tea-desk" +merchant +"m-1"`, i.must("user list", ""))

	require.Empty(t, i.must("user reset tea-desk --password-stdin", "one of my own\n"))
	require.True(t, i.signsIn(address, "tea-desk", "one of my own"))

	i.must("user remove tea-desk", "")
	said, err := i.run("user reset tea-desk", "")
	require.Error(t, err)
	require.Contains(t, said, `there is no user "tea-desk"`)
}
