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

// Language is that of a chat's messages.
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

// A topic is the events that one sentence can tell of. Its formats have the names of what they
// are about as %[1]s, their count as %[2]d, and the time that the latest names as %[3]s. list is the console's page for many.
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
		phrase{"%[2]d campaigns never opened, as their whole windows passed first: %[1]s. Tell their merchants.", "%[2]d 个活动错过了整个活动时段，未能开始：%[1]s，请通知商家。"}, "/?state=missed"}
	openedLate = topic{
		phrase{"The campaign %[1]s opened late. Look at the service's health.", "活动 %[1]s 延迟开始，请检查服务运行状况。"},
		phrase{"%[2]d campaigns opened late: %[1]s. Look at the service's health.", "%[2]d 个活动延迟开始：%[1]s，请检查服务运行状况。"}, "/health"}
	closedLate = topic{
		phrase{"The campaign %[1]s closed late. Look at the service's health.", "活动 %[1]s 延迟结束，请检查服务运行状况。"},
		phrase{"%[2]d campaigns closed late: %[1]s. Look at the service's health.", "%[2]d 个活动延迟结束：%[1]s，请检查服务运行状况。"}, "/health"}
)

// routine is the topic of a type of event that is no trouble, and comes only if asked for.
func routine(what events.Type) topic {
	name := string(what)
	return topic{phrase{"%[1]s: " + name + ".", "%[1]s：" + name + "。"}, phrase{name + ", %[2]d times: %[1]s.", name + " 共 %[2]d 次：%[1]s。"}, "/"}
}

// late is how long after its time a task's opening or close is trouble. One that an approval brings is no task's.
const late = 5 * instant.Second

// Trouble narrows a query of events to those that a chat gets unless it asks for others.
func Trouble(q *gorm.DB) *gorm.DB {
	return q.Where(`type IN ? OR type IN ? AND woken_by <> '' AND occurred_at - scheduled_at > ? OR type = ? AND data LIKE '%"cause":"missed"%'`,
		[]events.Type{events.TaskDead, events.ScheduleFailing, events.ScheduleRecovered, events.RefundFailed,
			events.WebhookFailing, events.WebhookRecovered, events.HoldStarted, events.HoldEnded},
		[]events.Type{events.PromotionOpened, events.PromotionClosed}, late, events.PromotionClosed)
}

// news is as much of an event as is told.
type news struct {
	topic               topic
	name, cause, reason string // users' text
	delay, at           instant.Time
	path                string // in the console
}

func newsOf(e events.Event) news {
	switch e.Type {
	case events.WebhookFailing, events.WebhookRecovered:
		return webhookNews(e)
	case events.HoldStarted, events.HoldEnded:
		return holdNews(e)
	}
	var data struct {
		Name, Executor, Key, Error, Detail string
		LastError                          string `json:"last_error"`
	}
	_ = json.Unmarshal(e.Data, &data) // what cannot be read is told without its name
	n := news{topic: routine(e.Type), name: data.Name, cause: cmp.Or(data.LastError, data.Error, data.Detail), path: fmt.Sprint("/campaigns/", e.PromotionID)}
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
