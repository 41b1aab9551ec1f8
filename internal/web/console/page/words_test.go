package page

import (
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/nicksnyder/go-i18n/v2/i18n"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"

	"github.com/pintuan/pintuan/internal/notify/webhook"
	"github.com/pintuan/pintuan/promotion"
)

const literal = `("(?:[^"\\]|\\.)*"|\x60[^\x60]*\x60)`

// found returns the strings that a pattern's group matches in the files, but for tests.
func found(t *testing.T, pattern string, globs ...string) (all []string) {
	compiled := regexp.MustCompile(pattern)
	for _, glob := range globs {
		names, err := filepath.Glob(glob)
		require.NoError(t, err)
		for _, name := range slices.DeleteFunc(names, func(name string) bool { return strings.HasSuffix(name, "_test.go") }) {
			source, err := os.ReadFile(name)
			require.NoError(t, err)
			for _, m := range compiled.FindAllSubmatch(source, -1) {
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
	return found(t, pattern, "../*/*.go", "../*/templates/*.html", "../*/templates/parts/*.html")
}

var verbPattern = regexp.MustCompile(`%(?:\[\d\])?([.\d]*[a-z])`)

func verbs(format string) (all []string) {
	for _, m := range verbPattern.FindAllStringSubmatch(format, -1) {
		all = append(all, m[1])
	}
	return all
}

// locale returns a language's messages by id: the terms, whose ids are codes, and the texts.
func locale(t *testing.T, tag string) (terms, texts map[string]string) {
	content, err := locales.ReadFile("locales/" + tag + ".yaml")
	require.NoError(t, err)
	file, err := i18n.ParseMessageFileBytes(content, tag+".yaml", map[string]i18n.UnmarshalFunc{"yaml": yaml.Unmarshal})
	require.NoError(t, err)
	terms, texts = map[string]string{}, map[string]string{}
	termPattern := regexp.MustCompile(`^[a-z]+\.\S*$`)
	for _, m := range file.Messages {
		if m.ID == "all" || termPattern.MatchString(m.ID) {
			terms[m.ID] = m.Other
		} else {
			texts[m.ID] = m.Other
		}
	}
	return terms, texts
}

func TestEveryMessageIsInBothLanguages(t *testing.T) {
	// These are the files whose refusals a page can show.
	used := found(t, `(?:(?:\bNotFound|problem\.Value|\bValue|\bunreadable|\btooLarge)\(|\bwarning\("\w+", |(?:\bField|Refuse|p\.refuse)\((?:[^,()]|\([^()]*\))+, |problem\.New\(problem\.\w+, "\w+", )\s*`+literal,
		"../*/*.go", "../../../problem/*.go", "../../../instant/*.go", "../../../auth/*.go", "../../../sheet/*.go", "../../../sheet/*/*.go", "../../../notify/*/*.go",
		"../../problem.go", "../../limits/limits.go", "../../../jobs/*/*.go", "../../../reports/search.go", "../../../metadata/*.go", "../../../orders/aftersale.go", "../../../orders/amounts.go", "../../../orders/cancelmany.go", "../../../holds/*.go", "../../../../promotion/*.go")
	used = append(used, found(t, `(?:NotFound\(|"(?:invalid_transition|task_not_dead|task_running|forbidden)", )`+literal,
		"../../../orders/order.go", "../../../orders/refund.go", "../../../orders/refundresult.go", "../../../orders/team.go")...)
	used = append(used, found(t, `"(?:buyer_active|forbidden)", `+literal, "../../../erasure/*.go", "../../../reports/orders.go")...)
	used = append(used, inConsole(t, `\b[tT][ (]`+literal)...)
	used = append(used, found(t, `\bsay\(`+literal, "../../../../trigger/cron/*.go")...)

	_, translated := locale(t, chinese)
	for _, english := range used {
		if assert.NotEmpty(t, translated[english], "locales/zh.yaml lacks: %s", english) {
			assert.ElementsMatch(t, verbs(english), verbs(translated[english]), english)
		}
	}
	for english := range translated {
		assert.True(t, slices.Contains(used, english), "nothing says this of locales/zh.yaml: %s", english)
	}
}

func TestACountChoosesItsPluralForm(t *testing.T) {
	languages := newLanguages(time.Now, locales, nil)
	assert.Equal(t, "1 failed attempt", languages[english].T("%d failed attempts", 1))
	assert.Equal(t, "2 failed attempts", languages[english].T("%d failed attempts", 2))
	assert.Regexp(t, `\p{Han}.*1`, languages[chinese].T("%d failed attempts", 1))
}

func TestEveryCodeHasATermInBothLanguages(t *testing.T) {
	inEnglish, _ := locale(t, english)
	chinese, _ := locale(t, chinese)
	require.ElementsMatch(t, slices.Collect(maps.Keys(inEnglish)), slices.Collect(maps.Keys(chinese)))

	constants := func(of, folder string) []string { return found(t, `(?m)^\s*\w+ +`+of+` += `+literal, folder+"/*.go") }
	actions := append(slices.DeleteFunc(constants("Action", "../../../../promotion"), func(a string) bool { return a == "move" }), "delete")
	var campaignFields []string
	for _, f := range promotion.Table() {
		campaignFields = append(campaignFields, f.Name)
	}
	for _, f := range promotion.GoodsTable() {
		campaignFields = append(campaignFields, "goods."+f.Name)
	}
	onSales := []string{"pause", "resume", "terminate"}
	for kind, all := range map[string][]string{
		"":        inConsole(t, `\b[tT]erm[ (]("[^"]*[^."]")`),
		"field.":  append(inConsole(t, `\.(?:Field|Length) `+literal), campaignFields...),
		"done.":   slices.Concat(inConsole(t, `Finish\(.*, ("\w+"), `), inConsole(t, `FinishHere\(.*, ("\w+")\)`), actions),
		"action.": actions, "ask.": actions, "effect.": actions,
		"phase.":     append(constants("CloseCause", "../../../../promotion"), constants("SaleState", "../../../../promotion")...),
		"done.sale.": onSales, "ask.sale.": onSales, "effect.sale.": onSales,
		"review.":     constants("Review", "../../../../promotion"),
		"kind.":       constants("Kind", "../../../../promotion"),
		"role.":       constants("Role", "../../../auth"),
		"subject.":    constants("Kind", "../../../auth/auditlog"),
		"audit.":      constants("Action", "../../../auth/auditlog"),
		"event.":      constants("Type", "../../../events"),
		"team.":       constants("TeamStatus", "../../../orders"),
		"order.":      constants("OrderStatus", "../../../orders"),
		"refund.":     constants("RefundStatus", "../../../orders"),
		"outcome.":    constants("Outcome", "../../../orders"),
		"reason.":     constants("Reason", "../../../orders"),
		"routing.":    constants("Routing", "../../../jobs/remote"),
		"protocol.":   constants("Protocol", "../../../jobs/remote"),
		"completion.": constants("Completion", "../../../jobs/remote"),
		"call.":       constants("CallOutcome", "../../../jobs/remote"),
		"format.":     Codes(webhook.Formats),
		"run.":        constants("Outcome", "../../../jobs/schedule"),
		"skip.":       constants("SkipReason", "../../../jobs/schedule"),
		"misfire.":    constants("Misfire", "../../../jobs/schedule"),
		"overlap.":    constants("Overlap", "../../../jobs/schedule"),
		"stage.":      constants("Stage", "../../../sheet"),
		"import.":     constants("Effect", "../../../sheet"),
		"delivery.":   constants("Status", "../../../notify/webhook"),
		"task.":       found(t, `(?m)^\s*[A-Z]\w+ +State += `+literal, "../../../../trigger/*.go"),
	} {
		for _, code := range all {
			assert.NotEmpty(t, chinese[kind+code], "locales/zh.yaml lacks %s%s", kind, code)
		}
	}
}
