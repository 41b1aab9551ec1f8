package chat_test

import (
	"encoding/json"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"

	"github.com/pintuan/pintuan/internal/events"
	"github.com/pintuan/pintuan/internal/notify/chat"
)

func TestAMessageOfEveryKindOfEventFitsEveryBotAndCountsWhatItLeavesOut(t *testing.T) {
	long := strings.Repeat("<长>", 200)
	data, err := json.Marshal(map[string]string{"name": long[:125], "error": long, "executor": long, "key": long})
	require.NoError(t, err)
	for language, rest := range map[chat.Language]string{chat.English: `And \d+ more events\.$`, chat.Chinese: `另有 \d+ 个事件。$`} {
		var all chat.Message
		for _, what := range events.Types {
			var one chat.Message
			for _, m := range []*chat.Message{&one, &all, &all} {
				m.Add(events.Event{Type: what, Data: data})
			}
			text := one.Text(language, "https://"+strings.Repeat("a", 192))
			require.NotRegexp(t, rest+"|%!|<", text, what)
			require.True(t, utf8.ValidString(text))
		}
		text := all.Text(language, "")
		require.LessOrEqual(t, len(text), 2048)
		require.Regexp(t, rest, text)
		require.NotContains(t, text, "%!")
	}
}

func hold(what events.Type, cause string) events.Event {
	return events.Event{Type: what, Data: []byte(`{"until": "2030-11-11T02:00:00.000Z", "reason": "notices are late @all", "cause": "` + cause +
		`", "started_at": "2030-11-11T01:00:00.000Z", "actor": "night shift"}`)}
}

func TestAHoldIsToldByItsCause(t *testing.T) {
	for _, c := range []struct {
		event            events.Event
		english, chinese string
	}{
		{hold(events.HoldStarted, "ops"), "“night shift” has held the deadlines until 2030-11-11 02:00:00 UTC.* The reason: notices are late ＠all", "至 2030-11-11 02:00:00 UTC.*原因：notices"},
		{hold(events.HoldStarted, "outage"), "After an outage.* until 2030-11-11 02:00:00 UTC", "服务中断后.*至 2030-11-11 02:00:00 UTC"},
		{hold(events.HoldStarted, "restore"), "restored.* since 2030-11-11 01:00:00 UTC.* end the hold", "从备份恢复.*自 2030-11-11 01:00:00 UTC"},
		{hold(events.HoldEnded, "restore"), "began at 2030-11-11 01:00:00 UTC has ended", "已结束"},
	} {
		for language, want := range map[chat.Language]string{chat.English: c.english, chat.Chinese: c.chinese} {
			var m chat.Message
			m.Add(c.event)
			require.Regexp(t, want+".*\nhttps://console.example/deadline-hold$", m.Text(language, "https://console.example"))
			m.Add(c.event)
			require.NotContains(t, m.Text(language, ""), "%!")
			require.Equal(t, 1, strings.Count(m.Text(language, ""), "UTC"))
		}
	}
}

func TestTheLatestNewsIsTheLastWord(t *testing.T) {
	var m chat.Message
	for _, what := range []events.Type{events.WebhookFailing, events.WebhookRecovered, events.WebhookFailing} {
		m.Add(events.Event{Type: what, Data: []byte(`{"id": 1, "host": "shop"}`)})
	}
	require.Regexp(t, "works again.*\n.*have failed", m.Text(chat.English, ""))
}
