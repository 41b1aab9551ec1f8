package redis_test

import (
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// Aliyun's clusters read a script's text, and refuse it if a command's key is a variable or an expression.
func TestEveryCommandOfAScriptNamesItsKeyLiterally(t *testing.T) {
	names, err := filepath.Glob("*.go")
	require.NoError(t, err)
	var calls []string
	for _, name := range names {
		source, err := os.ReadFile(name)
		require.NoError(t, err)
		calls = append(calls, regexp.MustCompile(`redis\.p?call\([^)]*\)`).FindAllString(string(source), -1)...)
	}
	require.NotEmpty(t, calls)
	for _, call := range calls {
		assert.Regexp(t, `^[^(]+\('[A-Z]+', KEYS\[\d+\][,)]`, call)
	}
}
