package chat

import (
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/pintuan/pintuan/internal/events"
)

const (
	// heading starts every message, so that a bot which requires a keyword can use it as that.
	heading = "[pintuan]"
	// maxBytes is WeCom's limit, which is the lowest of any bot.
	maxBytes = 2048
	maxNames = 3
)

// Message reports any number of events, with one sentence for each topic. The zero value is an empty message.
type Message struct {
	// Count is the number of events.
	Count  int
	topics []*tally
}

// tally sums up a message's events on one topic.
type tally struct {
	news  // of the latest event, but with the longest delay of any
	count int
	names []string // the first maxNames, and one more to show that the list goes on
}

// Add adds an event to the message.
func (m *Message) Add(e events.Event) {
	n := newsOf(e)
	i := slices.IndexFunc(m.topics, func(t *tally) bool { return t.topic == n.topic })
	t := &tally{}
	if i >= 0 {
		t = m.topics[i]
		m.topics = slices.Delete(m.topics, i, i+1)
	}
	m.topics = append(m.topics, t) // The topic moves to the end, so that a failure after a recovery is read last.
	n.delay = max(n.delay, t.delay)
	t.news = n
	t.count++
	m.Count++
	if len(t.names) <= maxNames && !slices.Contains(t.names, n.name) {
		t.names = append(t.names, n.name)
	}
}

// Text returns the message. If console is the console's address, each sentence has a link.
func (m *Message) Text(l Language, console string) string {
	rest := phrase{"And %d more events.", "另有 %d 个事件。"}.in(l)
	text, untold := heading, m.Count
	for _, t := range m.topics {
		if line := "\n" + t.text(l, console); len(text)+len(line)+len(rest)+20 <= maxBytes {
			text, untold = text+line, untold-t.count
		}
	}
	if untold > 0 {
		text += "\n" + fmt.Sprintf(rest, untold)
	}
	return text
}

func (t *tally) text(l Language, console string) string {
	var names []string
	for _, name := range t.names[:min(len(t.names), maxNames)] {
		names = append(names, "“"+inert(name, 60)+"”")
	}
	if len(t.names) > maxNames {
		names = append(names, "…")
	}
	sentence, cause, path := t.topic.one, phrase{" The error: %s", "错误：%s"}, t.path
	if t.count > 1 {
		sentence, cause = t.topic.many, phrase{" The latest error: %s", "最近的错误：%s"}
	}
	if len(t.names) > 1 {
		path = t.topic.list
	}
	text := fmt.Sprintf(sentence.in(l), strings.Join(names, phrase{", ", "、"}.in(l)), t.count, t.at.Std().Format(time.DateTime+" UTC"))
	if t.delay != 0 {
		text += fmt.Sprintf(phrase{" The longest delay: %v.", "最长延迟：%v。"}.in(l), (time.Duration(t.delay) * time.Millisecond).Round(time.Second))
	}
	if t.reason != "" {
		text += fmt.Sprintf(phrase{" The reason: %s", "原因：%s"}.in(l), inert(t.reason, 150))
	}
	if t.cause != "" {
		text += fmt.Sprintf(cause.in(l), Quoted(t.cause))
	}
	return text + link(console, path)
}

func link(console, path string) string {
	if console == "" {
		return ""
	}
	return "\n" + strings.TrimSuffix(console, "/") + path
}

// Test returns the text of a test message.
func Test(l Language, console string) string {
	return heading + "\n" + phrase{"This is a test. Alerts will come here.", "这是一条测试消息，告警将发送到这里。"}.in(l) + link(console, "/webhooks")
}

// lookalikes replaces the characters that some chat reads as a mention, a tag or a link. Chats do that even in plain text, with no way to escape them.
var lookalikes = strings.NewReplacer("@", "＠", "<", "‹", ">", "›", "[", "［", "]", "］", ".", "․", "://", "∶//", "“", `"`, "”", `"`)

// Quoted returns an error as a message quotes it.
func Quoted(cause string) string { return inert(cause, 150) }

// inert turns a user's text into one short line, in which a chat finds no mention, tag or link.
func inert(text string, most int) string {
	text = strings.Join(strings.FieldsFunc(text, func(r rune) bool { return unicode.IsSpace(r) || !unicode.IsPrint(r) }), " ")
	if runes := []rune(text); len(runes) > most {
		text = string(runes[:most]) + "…"
	}
	return lookalikes.Replace(text)
}
