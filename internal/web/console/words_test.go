package console

import (
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const literal = `("(?:[^"\\]|\\.)*")`

// found returns the strings that a pattern's group matches in the files, but for tests.
func found(t *testing.T, pattern string, globs ...string) (all []string) {
	for _, glob := range globs {
		names, err := filepath.Glob(glob)
		require.NoError(t, err)
		for _, name := range slices.DeleteFunc(names, func(name string) bool { return strings.HasSuffix(name, "_test.go") }) {
			source, err := os.ReadFile(name)
			require.NoError(t, err)
			for _, m := range regexp.MustCompile(pattern).FindAllSubmatch(source, -1) {
				text, err := strconv.Unquote(string(m[1]))
				require.NoError(t, err)
				all = append(all, text)
			}
		}
	}
	require.NotEmpty(t, all, pattern)
	return slices.Compact(slices.Sorted(slices.Values(all)))
}

func inConsole(t *testing.T, pattern string) []string {
	return found(t, pattern, "*.go", "templates/*.html", "templates/parts/*.html")
}

var verbPattern = regexp.MustCompile(`%(?:\[\d\])?([.\d]*[a-z])`)

func verbs(format string) (all []string) {
	for _, m := range verbPattern.FindAllStringSubmatch(format, -1) {
		all = append(all, m[1])
	}
	return all
}

func TestEveryMessageIsInBothLanguages(t *testing.T) {
	// These are the files whose refusals a page can show.
	refusals := found(t, `(?:\b(?:NotFound|invalid|unreadable|tooLarge)\(|(?:\bField|Refuse|p\.refuse)\((?:[^,()]|\([^()]*\))+, |problem\.New\(problem\.\w+, "\w+", )\s*`+literal,
		"*.go", "../../problem/*.go", "../../auth/*.go", "../../sheet/*.go", "../../notify/webhook/*.go", "../../notify/signed/*.go", "../../../promotion/*.go")
	refusals = append(refusals, found(t, `(?:NotFound\(|"(?:invalid_transition|task_not_dead|task_running|forbidden)", )`+literal,
		"../../orders/read.go", "../../orders/refund.go", "../../orders/team.go", "../../jobs/remote/tasks.go", "../../jobs/schedule/schedule.go")...)

	for table, used := range map[string][]string{"texts": inConsole(t, `\bt[ (]`+literal), "refusals": refusals} {
		translated := glossary(1, table)
		for _, english := range used {
			if assert.NotEmpty(t, translated[english], "words/%s.tsv lacks: %s", table, english) {
				assert.ElementsMatch(t, verbs(english), verbs(translated[english]), english)
			}
		}
		for english := range translated {
			assert.True(t, slices.Contains(used, english), "nothing says this of words/%s.tsv: %s", table, english)
		}
	}
}

func TestEveryCodeHasATermInBothLanguages(t *testing.T) {
	english, chinese := glossary(1, "terms"), glossary(2, "terms")
	require.ElementsMatch(t, slices.Collect(maps.Keys(english)), slices.Collect(maps.Keys(chinese)))

	constants := func(of, folder string) []string { return found(t, `(?m)^\s*\w+ +`+of+` += `+literal, folder+"/*.go") }
	actions := append(constants("Action", "../../../promotion"), string(deletion))
	for kind, codes := range map[string][]string{
		"":        inConsole(t, `\bterm[ (]("[^"]*[^."]")`),
		"field.":  inConsole(t, `\.(?:Field|Length) `+literal),
		"done.":   append(inConsole(t, `finish\(.*, ("\w+"), `), actions...),
		"action.": actions, "ask.": actions, "effect.": actions,
		"phase.":    constants("CloseCause", "../../../promotion"),
		"role.":     constants("Role", "../../auth"),
		"event.":    constants("Type", "../../events"),
		"team.":     constants("TeamStatus", "../../orders"),
		"order.":    constants("OrderStatus", "../../orders"),
		"refund.":   constants("RefundStatus", "../../orders"),
		"reason.":   constants("Reason", "../../orders"),
		"routing.":  constants("Routing", "../../jobs/remote"),
		"run.":      constants("Outcome", "../../jobs/schedule"),
		"skip.":     constants("SkipReason", "../../jobs/schedule"),
		"misfire.":  constants("Misfire", "../../jobs/schedule"),
		"overlap.":  constants("Overlap", "../../jobs/schedule"),
		"stage.":    constants("Stage", "../../sheet"),
		"import.":   constants("Effect", "../../sheet"),
		"delivery.": constants("Status", "../../notify/webhook"),
		"task.":     found(t, `(?m)^\s*[A-Z]\w+ +State += `+literal, "../../../trigger/*.go"),
	} {
		for _, code := range codes {
			assert.NotEmpty(t, chinese[kind+code], "words/terms.tsv lacks %s%s", kind, code)
		}
	}
}
