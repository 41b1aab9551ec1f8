package chat

import (
	"encoding/json"

	"github.com/pintuan/pintuan/internal/events"
	"github.com/pintuan/pintuan/internal/instant"
)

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
	_ = json.Unmarshal(e.Data, &hold) // what cannot be read is told without its details
	switch {
	case e.Type == events.HoldEnded:
		return news{topic: holdEnded, at: hold.StartedAt, path: holdPage}
	case hold.Cause == "outage":
		return news{topic: heldAfterOutage, at: hold.Until, path: holdPage}
	case hold.Cause == "restore": // which lasts until ops end it
		return news{topic: heldAfterRestore, at: hold.StartedAt, path: holdPage}
	}
	return news{topic: heldByOps, name: hold.Actor, reason: hold.Reason, at: hold.Until, path: holdPage}
}
