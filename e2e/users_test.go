package e2e

import (
	"net/http"
	"net/url"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pintuan/pintuan/internal/testing/testenv"
)

// signsIn tries the console's form. The built program checks the password, since
// under the race detector one hash can outlast a page's deadline.
func (n *node) signsIn(name, password string) bool {
	n.t.Helper()
	client := http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	reply, err := client.PostForm("http://"+n.address+"/sign-in", url.Values{"user": {name}, "password": {password}})
	require.NoError(n.t, err)
	defer reply.Body.Close()
	require.Less(n.t, reply.StatusCode, http.StatusInternalServerError)
	return len(reply.Cookies()) > 0
}

func TestOnlyTheFirstStartShowsAPasswordForTheConsole(t *testing.T) {
	t.Parallel()
	s := newSite(t, testenv.SQLite(t)).with(settings{"ADMIN_KEY": ""})
	first := s.serve()
	testenv.Until(t, "it shows a password", func() bool { return first.printed(firstPassword) != "" })
	require.True(t, first.signsIn("admin", first.printed(firstPassword)))
	first.stop()

	again := s.serve()
	again.stop()
	require.NotContains(t, again.out.String(), "only this once")
	require.Contains(t, again.out.String(), "pintuan user create")
}

func TestTheUserCommandsHoldAtOnceOnARunningNode(t *testing.T) {
	t.Parallel()
	s := newSite(t, testenv.SQLite(t))
	n := s.serve()

	first := s.run("user", "create", "--name", "tea-desk", "--role", "merchant", "--merchant-id", "m-1").succeeds()
	require.True(t, n.signsIn("tea-desk", first))
	require.Regexp(t, `"tea-desk" +merchant +"m-1"`, s.run("user", "list").succeeds())
	require.Contains(t, s.run("user", "create", "--name", "tea-desk", "--role", "ops").fails(), "name")

	const second = "a password from a pipe"
	require.Empty(t, spawn(t, s.settings, second+"\n", "pintuan", "user", "reset", "tea-desk", "--password-stdin").succeeds())
	require.False(t, n.signsIn("tea-desk", first))
	require.True(t, n.signsIn("tea-desk", second))

	s.run("user", "remove", "tea-desk").succeeds()
	require.False(t, n.signsIn("tea-desk", second))
	require.Contains(t, s.run("user", "reset", "tea-desk").fails(), `there is no user "tea-desk"`)

	n.stop()
	require.NotContains(t, n.out.String(), "only this once", "with an admin key set, no secret is printed")
	require.Contains(t, n.out.String(), "pintuan user create")
}
