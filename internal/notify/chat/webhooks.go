package chat

import (
	"fmt"

	"github.com/pintuan/pintuan/internal/events"
)

var (
	webhookFailing = topic{
		phrase{"The webhook %[1]s has failed for a minute, so its events wait. Look at its receiver.", "Webhook %[1]s 已持续失败一分钟，事件正在积压，请检查其接收方。"},
		phrase{"Webhooks have failed for a minute %[2]d times: %[1]s. Look at their receivers.", "Webhook %[2]d 次持续失败一分钟：%[1]s，请检查其接收方。"}, "/webhooks"}
	webhookDisabled = topic{
		phrase{"The webhook %[1]s has failed and is disabled, so its events wait. Mend its receiver, and enable it.", "Webhook %[1]s 调用失败且已停用，事件正在积压，请修复其接收方后重新启用。"},
		phrase{"%[2]d webhooks have failed and are disabled: %[1]s. Mend their receivers, and enable them.", "%[2]d 个 Webhook 调用失败且已停用：%[1]s，请修复其接收方后重新启用。"}, "/webhooks"}
	webhookRecovered = topic{
		phrase{"The webhook %[1]s works again, and is being sent the events that waited.", "Webhook %[1]s 已恢复正常，正在补发积压的事件。"},
		phrase{"Webhooks have recovered %[2]d times: %[1]s.", "Webhook %[2]d 次恢复正常：%[1]s。"}, "/webhooks"}
)

func webhookNews(e events.Event) news {
	w := e.Webhook()
	n := news{topic: webhookFailing, name: fmt.Sprintf("#%d %s", w.ID, w.Host), cause: w.Error, path: fmt.Sprint("/webhooks/", w.ID)}
	if e.Type == events.WebhookRecovered {
		n.topic = webhookRecovered
	} else if w.Disabled {
		n.topic = webhookDisabled
	}
	return n
}
