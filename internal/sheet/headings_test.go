package sheet

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestEveryColumnHasAChineseHeadingAndSharesNoHeading(t *testing.T) {
	assert.Len(t, headings, len(columns))
	for c, info := range columns {
		assert.Regexp(t, `^\p{Han}`, headings[info.Name], "%s needs a line in headings.go", info.Name)
		for heading := range strings.FieldsSeq(headings[info.Name]) {
			assert.Equal(t, column(c), columnsByKey[headerKey(heading)], heading)
		}
	}
}
