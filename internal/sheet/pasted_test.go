package sheet_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAPastedTableIsReadWithoutWhatCameWithIt(t *testing.T) {
	n, plain := reader(t), teaHeader+teaRow
	bars := func(line string) string { return "| " + strings.NewReplacer(",", " | ", "\n", " |\n").Replace(line) }
	const border = "+------+-----+\n"
	for name, file := range map[string]string{
		"a fence":             "```csv\n" + plain + "```\n",
		"a fence of tildes":   "Here it is:\r\n~~~\r\n" + plain + "~~~",
		"only the last fence": plain + "```,,,,,,\n",
		"two blocks":          "```\n" + teaHeader + "```\n\n```csv\n" + plain + "```",
		"code marks":          "```" + strings.TrimSpace(plain) + "```\n",
		"a Markdown table":    bars(teaHeader) + "|:--|---|--:|:-:|---|---|---|\n" + bars(teaRow),
		"a terminal's table":  border + bars(teaHeader) + border + bars(teaRow) + border + "1 row in set (0.00 sec)\n",
		"a reply to a mail":   "Li wrote:\n> > ```\n> > " + teaHeader + "> >\n> > " + teaRow + "> > ```\n",
		"a list":              "- " + teaHeader + "- " + teaRow,
		"rules":               "---\n" + teaHeader + "====,===\n" + teaRow + "***\n",
		"Ctrl-Z":              plain + "\x1a",
	} {
		t.Run(name, func(t *testing.T) {
			assert.Equal(t, []string{cleanTea}, summary(warnedWith(t, n.Do(previewing, file))))
		})
	}
	custom := "```\nname,kind,ends_at\nBanner,custom,2031-11-18 10:00\n```"
	assert.Len(t, items(n.Do(previewing, custom)), 1)
}

func TestTextThatIsNoPartOfTheTableIsRefusedAsSuch(t *testing.T) {
	n, plain := reader(t), teaHeader+teaRow
	for file, want := range map[string]string{
		"```\n" + plain + "```\nThanks, Li":                                        "row 5: the row comes after the fence",
		plain + "Sent from my phone":                                               `row 3: the row has only the text "Sent from my phone"`,
		"<pre>\n" + plain + "</pre>":                                               `row 4: the row has only the text "</pre>"`,
		"sku,name,price,team_size,ends_at\nT1,Tea,1,2,2031-11-18 10:00\n(1 row)":   `row 3: the row has only the text "(1 row)"`,
		`"""` + "\n" + plain + `"""`:                                               "row 1: the whole header is in one cell",
		`"` + strings.ReplaceAll(strings.TrimSpace(plain), "\n", "\"\n\"") + `"`:   "row 1: the whole header is in one cell",
		string(newBook(t, []any{"Plan"}, []any{teaHeader}, []any{teaRow}).bytes()): "row 2: the whole header is in one cell",
		strings.Replace(plain, "Tea", "Tea\x00", 1):                                "row 2: the text has a NUL character",
	} {
		refusedWith(t, n.Do(previewing, file), want)
	}
}
