package page

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/pintuan/pintuan/internal/problem"
	"github.com/pintuan/pintuan/trigger/cron"
)

func TestTheErrorOfACronExpressionIsTranslatedInAllItsParts(t *testing.T) {
	languages := newLanguages(time.Now, locales, nil)
	for expression, want := range map[string]string{
		"0 0 9-24 * * ?": `不正确：小时字段 "9-24"："24" 不是 0 到 23 的数字`,
		"0 0 9 1 JU ?":   `不正确：月份字段 "JU"："JU" 不是 1 到 12 的数字或 JAN 到 DEC 的名称`,
		"0 0 9 30 2 ?":   `不正确：日期字段 "30"：月份 "2" 没有这一天，永远不会触发`,
	} {
		_, err := cron.Parse(expression, time.UTC)
		cause := problem.Field("cron", "is wrong: %v", err)
		assert.Equal(t, want, languages[chinese].words(cause))
		assert.Equal(t, "is wrong: "+err.Error(), languages[english].words(cause))
	}
}
