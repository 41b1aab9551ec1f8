package chat

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/url"
	"strings"

	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/events"
	"github.com/pintuan/pintuan/internal/instant"
)

// Language is the language of a chat's messages.
type Language string

// The languages.
const (
	English Language = "en"
	Chinese Language = "zh"
)

// phrase is a text or a format in each language.
type phrase struct{ en, zh string }

func (p phrase) in(l Language) string {
	if l == Chinese {
		return p.zh
	}
	return p.en
}

// A topic is a kind of event that one sentence can report. In its formats, %[1]s is the names of the objects, %[2]d is the
// number of events, and %[3]s is the time in the latest event. list is the console's page for several objects.
type topic struct {
	one, many phrase
	list      string
}

var (
	runFailed = topic{
		phrase{"A run of the schedule %[1]s has failed for good. Mend its cause, and retry it.", "定时计划 %[1]s 的一次执行最终失败，请排除原因后重试。"},
		phrase{"%[2]d runs have failed for good, of %[1]s. Mend their causes, and retry them.", "%[2]d 次执行最终失败，涉及 %[1]s，请排除原因后重试。"}, "/tasks?view=dead"}
	taskDead = topic{
		phrase{"The task %[1]s has used all its attempts. Retry it, or dismiss it.", "任务 %[1]s 已用完全部尝试次数，请重试或忽略。"},
		phrase{"%[2]d tasks have used all their attempts: %[1]s. Retry them, or dismiss them.", "%[2]d 个任务已用完全部尝试次数：%[1]s，请重试或忽略。"}, "/tasks?view=dead"}
	scheduleFailing = topic{
		phrase{"The schedule %[1]s has begun to fail. Look at its executor.", "定时计划 %[1]s 开始失败，请检查其执行器。"},
		phrase{"Schedules have begun to fail %[2]d times: %[1]s. Look at their executors.", "定时计划 %[2]d 次开始失败：%[1]s，请检查其执行器。"}, "/schedules"}
	scheduleRecovered = topic{
		phrase{"The schedule %[1]s works again.", "定时计划 %[1]s 已恢复正常。"},
		phrase{"Schedules have recovered %[2]d times: %[1]s.", "定时计划 %[2]d 次恢复正常：%[1]s。"}, "/schedules"}
	refundFailed = topic{
		phrase{"The refund of order %[1]s has failed, so its buyer is still owed the money. Retry it.", "订单 %[1]s 退款失败，买家尚未收到退款，请重试。"},
		phrase{"%[2]d refunds have failed, of the orders %[1]s. Retry them.", "%[2]d 笔退款失败，涉及订单 %[1]s，请重试。"}, "/refunds?status=FAILED"}
	missed = topic{
		phrase{"The campaign %[1]s never opened, as its whole window passed first. Tell its merchant, or make it anew.", "活动 %[1]s 错过了整个活动时段，未能开始，请通知商家或重新创建。"},
		phrase{"%[2]d campaigns never opened, as their whole windows passed first: %[1]s. Tell their merchants.", "%[2]d 个活动错过了整个活动时段，未能开始：%[1]s，请通知商家。"}, "/campaigns?state=missed"}
	openedLate = topic{
		phrase{"The campaign %[1]s opened late. Look at the service's health.", "活动 %[1]s 延迟开始，请检查服务运行状况。"},
		phrase{"%[2]d campaigns opened late: %[1]s. Look at the service's health.", "%[2]d 个活动延迟开始：%[1]s，请检查服务运行状况。"}, "/health"}
	closedLate = topic{
		phrase{"The campaign %[1]s closed late. Look at the service's health.", "活动 %[1]s 延迟结束，请检查服务运行状况。"},
		phrase{"%[2]d campaigns closed late: %[1]s. Look at the service's health.", "%[2]d 个活动延迟结束：%[1]s，请检查服务运行状况。"}, "/health"}
)

// routine returns the topic of a type of event that is no trouble. A chat gets such events only if it asks for them.
func routine(what events.Type) topic {
	name := string(what)
	return topic{phrase{"%[1]s: " + name + ".", "%[1]s：" + name + "。"}, phrase{name + ", %[2]d times: %[1]s.", name + " 共 %[2]d 次：%[1]s。"}, "/campaigns"}
}

// late is the delay at which a task's opening or closing of a campaign counts as trouble. An opening by approval has no task, and is never late.
const late = 5 * instant.Second

// Trouble narrows a query of events to those that a chat gets by default.
func Trouble(q *gorm.DB) *gorm.DB {
	return q.Where(`type IN ? OR type IN ? AND woken_by <> '' AND occurred_at - scheduled_at > ? OR type = ? AND data LIKE '%"cause":"missed"%'`,
		[]events.Type{events.TaskDead, events.ScheduleFailing, events.ScheduleRecovered, events.RefundFailed,
			events.WebhookFailing, events.WebhookRecovered, events.HoldStarted, events.HoldEnded},
		[]events.Type{events.PromotionOpened, events.PromotionClosed}, late, events.PromotionClosed)
}

// news is the part of an event that a message reports.
type news struct {
	topic               topic
	name, cause, reason string // written by users
	delay, at           instant.Time
	path                string // in the console
}

func newsOf(e events.Event) news {
	switch e.Type {
	case events.WebhookFailing, events.WebhookRecovered:
		return webhookNews(e)
	case events.HoldStarted, events.HoldEnded:
		return holdNews(e)
	case events.BuyerErased:
		var erasure events.Erasure
		_ = json.Unmarshal(e.Data, &erasure) // If the data is unreadable, the message has no name.
		return news{topic: routine(e.Type), name: erasure.BuyerID, path: "/orders?buyer_id=" + erasure.BuyerID}
	}
	var data struct {
		Name, SKU, Executor, Key, Error, Detail string
		LastError                               string `json:"last_error"`
	}
	_ = json.Unmarshal(e.Data, &data) // If the data is unreadable, the message has no name.
	n := news{topic: routine(e.Type), name: cmp.Or(data.Name, data.SKU), cause: cmp.Or(data.LastError, data.Error, data.Detail), path: fmt.Sprint("/campaigns/", e.PromotionID)}
	switch {
	case e.OrderNo != "":
		n.name, n.path = e.OrderNo, "/order?"+url.Values{"no": {e.OrderNo}}.Encode()
	case e.TeamID != 0:
		n.name, n.path = fmt.Sprint("#", e.TeamID), fmt.Sprint("/teams/", e.TeamID)
	case e.PlatformSaleID != 0:
		n.path = fmt.Sprint("/platform-sales/", e.PlatformSaleID)
	}
	schedule := func(t topic, name string) {
		n.topic, n.name, n.path = t, name, "/schedule?"+url.Values{"name": {name}}.Encode()
	}
	run, isRun := strings.CutPrefix(data.Key, "schedule:")
	switch isLate := e.WokenBy != "" && e.OccurredAt-e.ScheduledAt > late; {
	case e.Type == events.TaskDead && isRun && strings.Contains(run, ":"):
		schedule(runFailed, run[:strings.LastIndexByte(run, ':')])
	case e.Type == events.TaskDead:
		n.topic, n.name, n.path = taskDead, data.Executor+" "+data.Key, taskDead.list
	case e.Type == events.ScheduleFailing:
		schedule(scheduleFailing, data.Name)
	case e.Type == events.ScheduleRecovered:
		schedule(scheduleRecovered, data.Name)
	case e.Type == events.RefundFailed:
		n.topic = refundFailed
	case e.Cause == "missed":
		n.topic = missed
	case e.Type == events.PromotionOpened && isLate:
		n.topic, n.delay = openedLate, e.OccurredAt-e.ScheduledAt
	case e.Type == events.PromotionClosed && isLate:
		n.topic, n.delay = closedLate, e.OccurredAt-e.ScheduledAt
	}
	return n
}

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

const holdPage = "/deadline-hold"

var (
	heldByOps = topic{
		phrase{"%[1]s has held the deadlines until %[3]s. Unpaid orders do not time out meanwhile, and teams do not expire.", "%[1]s 已暂缓到期，直至 %[3]s，期间未支付订单不会超时，拼团不会到期。"},
		phrase{"The deadlines have been held %[2]d times by %[1]s, the last time until %[3]s.", "%[1]s %[2]d 次暂缓到期，最近一次至 %[3]s。"}, holdPage}
	heldAfterOutage = topic{
		phrase{"After an outage, the deadlines of earlier orders and teams are held until %[3]s, so that delayed payment notices still count.", "服务中断后，此前的订单和拼团已暂缓到期，直至 %[3]s，以便延迟的支付通知仍然有效。"},
		phrase{"After %[2]d outages, the deadlines of earlier orders and teams are held until %[3]s.", "服务 %[2]d 次中断后，此前的订单和拼团已暂缓到期，直至 %[3]s。"}, holdPage}
	heldAfterRestore = topic{
		phrase{"The database was restored, and the deadlines have been held since %[3]s. Compare its payments with the shop's, and then end the hold.", "数据库已从备份恢复，自 %[3]s 起暂缓到期，请与商城核对支付记录后结束暂缓。"},
		phrase{"The database was restored %[2]d times, and the deadlines have been held since %[3]s. Compare its payments with the shop's, and then end the hold.", "数据库已 %[2]d 次从备份恢复，自 %[3]s 起暂缓到期，请与商城核对支付记录后结束暂缓。"}, holdPage}
	holdEnded = topic{
		phrase{"The hold on deadlines that began at %[3]s has ended.", "自 %[3]s 开始的暂缓到期已结束。"},
		phrase{"%[2]d holds on deadlines have ended. The last began at %[3]s.", "%[2]d 次暂缓到期已结束，最近一次开始于 %[3]s。"}, holdPage}
)

func holdNews(e events.Event) news {
	var hold struct {
		Until                instant.Time
		StartedAt            instant.Time `json:"started_at"`
		Reason, Cause, Actor string
	}
	_ = json.Unmarshal(e.Data, &hold) // If the data is unreadable, the message has no details.
	switch {
	case e.Type == events.HoldEnded:
		return news{topic: holdEnded, at: hold.StartedAt, path: holdPage}
	case hold.Cause == "outage":
		return news{topic: heldAfterOutage, at: hold.Until, path: holdPage}
	case hold.Cause == "restore": // Such a hold lasts until ops end it.
		return news{topic: heldAfterRestore, at: hold.StartedAt, path: holdPage}
	}
	return news{topic: heldByOps, name: hold.Actor, reason: hold.Reason, at: hold.Until, path: holdPage}
}
