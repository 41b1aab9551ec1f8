package parse

import (
	"slices"
	"strings"

	"github.com/pintuan/pintuan/internal/problem"
)

var (
	yesWords = strings.Fields("yes y true t on 1 1.0 1.00 是 是的 对 對 真 开 開 开启 開啟 启用 啟用 √ ✓ ✔ ☑ ✅")
	noWords  = strings.Fields("no n false f off 0 0.0 0.00 none 否 不 不是 假 关 關 关闭 關閉 不启用 不啟用 不限 无 無 × ✕ ✗ ✘ ✖ ❌ ☐ - – —")
)

// Flag reads a yes or a no.
func Flag(text string) (bool, error) {
	const emojiStyle = "\ufe0f" // A phone's keyboard puts this after a tick.
	switch word := strings.TrimSuffix(Plain(text), emojiStyle); {
	case slices.Contains(yesWords, word):
		return true, nil
	case slices.Contains(noWords, word):
		return false, nil
	case word == "x":
		return false, problem.Value("is %.40q, which could be a tick or a cross: write yes or no", text)
	}
	return false, problem.Value("must be yes or no, not %.40q", text)
}
