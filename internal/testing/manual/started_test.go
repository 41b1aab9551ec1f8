package manual

import (
	"bufio"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pintuan/pintuan/internal/testing/testenv"
)

// The page shows these values. The test has its own values in their place.
const (
	shownURL      = "http://127.0.0.1:8080"
	shownKey      = "pt_XXXXXXXXXXXXXXXXXXXXXXXXXX"
	shownPassword = "xxxxx-xxxxx-xxxxx-xxxxx"
)

// step is a block of shell commands, with the reply that the page shows after it.
type step struct{ commands, reply string }

func steps(t *testing.T, page string) (all []step) {
	t.Helper()
	for _, block := range regexp.MustCompile("(?s)```(\\w*)\n(.*?)```").FindAllStringSubmatch(read(t, page), -1) {
		if block[1] == "sh" {
			all = append(all, step{commands: block[2]})
		} else {
			all[len(all)-1].reply += block[2]
		}
	}
	return all
}

// serve runs the page's first step in an empty folder and on a free port. It stops the node with Ctrl-C when the test ends.
func serve(t *testing.T, first step) (url, key string) {
	t.Helper()
	command, builds := strings.CutPrefix(first.commands, "go build -o bin/pintuan ./cmd/pintuan\n")
	require.True(t, builds, "the page begins with this build, which testenv.Build stands in for")
	dir := t.TempDir()
	require.NoError(t, os.Symlink(testenv.Build(t, "cmd/pintuan"), filepath.Join(dir, "bin")))

	var printed testenv.Output
	node := exec.Command("sh", "-c", "exec "+command)
	node.Dir, node.Env, node.Stdout, node.Stderr = dir, []string{"PINTUAN_LISTEN=127.0.0.1:0"}, &printed, t.Output()
	require.NoError(t, node.Start())
	t.Cleanup(func() {
		assert.NoError(t, node.Process.Signal(os.Interrupt))
		assert.NoError(t, node.Wait())
		assert.FileExists(t, filepath.Join(dir, "pintuan.db"))
	})

	testenv.Until(t, "the node has printed its lines", func() bool {
		return strings.Count(printed.String(), "\n") >= strings.Count(first.reply, "\n")
	})
	pattern := strings.NewReplacer(shownURL, `(\S+)`, shownKey, `(pt_\S+)`, shownPassword, `\S+`).Replace(first.reply)
	require.Regexp(t, pattern, printed.String())
	found := regexp.MustCompile(pattern).FindStringSubmatch(printed.String())
	url, key = found[1], found[2]
	testenv.Until(t, "the node is ready", func() bool {
		reply, err := http.Get(url + "/readyz")
		require.NoError(t, err)
		require.NoError(t, reply.Body.Close())
		return reply.StatusCode == http.StatusOK
	})
	return url, key
}

// terminal starts a shell. It returns a function that pastes commands into the shell, and returns what they print.
func terminal(t *testing.T) func(commands string) string {
	t.Helper()
	shell := exec.Command("sh", "-eu")
	shell.Dir, shell.Stderr = t.TempDir(), t.Output()
	shell.Env = []string{"PATH=" + os.Getenv("PATH")} // so that curl uses no proxy
	keyboard, err := shell.StdinPipe()
	require.NoError(t, err)
	out, err := shell.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, shell.Start())
	t.Cleanup(func() {
		assert.NoError(t, keyboard.Close())
		assert.NoError(t, shell.Wait())
	})
	screen := bufio.NewReader(out)
	return func(commands string) string {
		_, err := fmt.Fprintln(keyboard, commands+`printf '\0'`) // which marks the end of their output
		require.NoError(t, err)
		printed, err := screen.ReadString(0)
		require.NoError(t, err, "the shell ended in:\n%s", commands)
		return strings.TrimSuffix(printed, "\x00")
	}
}

// matches reports whether a reply is what the page shows. In JSON, the page may leave out fields.
func matches(shown, reply string) bool {
	var want, got any
	if json.Unmarshal([]byte(shown), &want) != nil {
		return shown == reply
	}
	return json.Unmarshal([]byte(reply), &got) == nil && includes(got, want)
}

func includes(got, want any) bool {
	switch want := want.(type) {
	case map[string]any:
		object, same := got.(map[string]any)
		for name, value := range want {
			field, has := object[name]
			same = same && has && includes(field, value)
		}
		return same
	case []any:
		list, same := got.([]any)
		same = same && len(list) == len(want)
		for i, item := range want {
			same = same && includes(list[i], item)
		}
		return same
	}
	return got == want
}

func TestGettingStartedGivesTheRepliesThatItShows(t *testing.T) {
	t.Parallel()
	all := steps(t, "docs/getting-started.md")
	url, key := serve(t, all[0])
	own, paste := strings.NewReplacer(shownURL, url, shownKey, key), terminal(t)
	var transcript string
	for _, s := range all[1:] {
		var reply string
		testenv.Until(t, "the feed shows\n"+s.reply, func() bool { // An event reaches the feed a moment after its commit.
			reply = paste(own.Replace(s.commands))
			return matches(s.reply, reply) || !strings.HasPrefix(s.commands, "api GET '/events")
		})
		require.True(t, matches(s.reply, reply), "%s\nThe page shows:\n%s\nThe reply is:\n%s", s.commands, s.reply, reply)
		transcript += reply
	}
	require.Contains(t, transcript, "Shipped")
}
