# The words for codes.
all: 全部

nav.sales: 营销
nav.live: 实时战况
nav.campaigns: 促销活动
nav.calendar: 活动日历
nav.import: 批量导入
nav.ops: 运维
nav.health: 运行状况
nav.tasks: 任务
nav.schedules: 定时计划
nav.executors: 执行器
nav.admin: 系统管理
nav.keys: API 密钥
nav.users: 用户
nav.webhooks: Webhook
nav.orders: 订单
nav.refunds: 退款
nav.payments: 支付
nav.ledger: 资金台账
nav.statements: 商家结算单
nav.platform-sales: 平台活动
nav.review: 审核
nav.erase-buyer: 抹除买家
nav.audit-log: 审计日志
nav.deadline-hold: 暂缓到期

alert.campaigns: 近一周错过的活动
alert.tasks: 重试耗尽的任务
alert.refunds: 失败的退款
alert.overdue: 超过一天未退的退款
alert.webhooks: 推送失败的 Webhook
alert.review: 待审核的活动
alert.schedules: 失败中的定时计划

attention.refunds_failed: 退款失败
attention.refunds_overdue: 退款超过一天未完成
attention.failing_webhooks: Webhook 持续失败
attention.dead_tasks: 重试耗尽的任务
attention.failing_schedules: 定时计划失败
attention.missed: 错过时段的活动
attention.awaiting_review: 待审核的活动

cause.sold_out: 已售罄
cause.join_only: 库存不足以开新团
cause.limit_exceeded: 超过限购
cause.team_full: 拼团已满员
cause.team_not_joinable: 拼团不可加入
cause.already_in_team: 已在该团中
cause.not_new_buyer: 不是新人
cause.not_started: 活动未开始
cause.ended: 活动已结束
cause.paused: 活动已暂停
cause.stopped: 商品已停售
cause.not_approved: 未通过审核
cause.outranked: 平台活动优先
cause.not_for_sale: 活动不售卖商品
cause.order_no_taken: 订单号已被占用
cause.not_found: 活动不存在
cause.invalid: 请求有误

role.admin: 管理员
role.ops: 运营
role.merchant: 商家
role.shop: 商城后端
role.viewer: 只读

tab.overview: 概览
tab.teams: 拼团
tab.orders: 订单
tab.refunds: 退款
tab.payments: 支付

phase.scheduled: 未开始
phase.selling: 进行中
phase.paused: 已暂停
phase.closing: 正在结束
phase.unfinished: 未结束
phase.final: 已结束
phase.ended: 已结束
phase.terminated: 已终止
phase.missed: 已错过
phase.held: 未能开始
phase.not_approved: 未通过审核

kind.group_buy: 拼团
kind.flash_sale: 秒杀
kind.custom: 自定义

review.APPROVED: 已通过
review.PENDING: 待审核
review.REJECTED: 已驳回

sales.enrolling: 报名中
sales.unfinished: 未结束

action.start: 立即开始
action.pause: 暂停
action.resume: 恢复
action.terminate: 终止
action.delete: 删除

ask.start: 立即开始该活动？
ask.pause: 暂停该活动？
ask.resume: 恢复该活动？
ask.terminate: 终止该活动？
ask.delete: 删除该活动？
ask.sale.pause: 暂停整场平台活动？
ask.sale.resume: 恢复这场平台活动？
ask.sale.terminate: 终止整场平台活动？
ask.sale.delete: 删除这场平台活动？

effect.start: 开始时间改为现在，买家可立即下单，结束时间不变。
effect.pause: 不再接受新订单。未支付的订单仍可支付。已支付的订单继续等待成团，各项时限照常计时。
effect.resume: 买家可继续下单，直至活动结束。
effect.terminate: 活动永久结束，不再接受新订单。未支付的订单会被取消。未成团的已支付订单会退款。
effect.delete: 删除后无法恢复，其事件记录仍会保留。
effect.stop: 该商品不再接受新订单。未支付的订单仍可支付。已支付的订单不受影响，除非所在的团已无法凑满。
effect.stop.cancel: 该商品不再接受新订单。其未支付的订单会被取消。其已支付的订单会退款，已确认的除外。
effect.reject: 不再接受新订单。未支付的订单会被取消。已支付的订单在团到期时退款，除非活动在此之前重新通过审核并恢复。
effect.hold: 新订单照常接受。未支付的订单不会超时。已支付的订单继续等待，不会有团因到期而被判定。
effect.cancel: 未支付的订单会被取消，已支付的订单会退款。只要有一个订单不存在或已确认，就不会取消任何订单。
effect.sale.pause: 其中所有活动立即停售，期间到点的活动也不会开始。未支付的订单仍可支付。已支付的订单继续等待成团，各项时限照常计时。
effect.sale.resume: 其中的活动恢复销售，单独暂停或被驳回的活动除外。
effect.sale.terminate: 其中所有活动永久结束，不再接受新订单。未支付的订单会被取消。未成团的已支付订单会退款。
effect.sale.delete: 平台活动将被永久删除，其事件仍保留在事件流中。

done.created: 活动已创建。
done.saved: 已保存。
done.start: 活动已开始。
done.pause: 已暂停。
done.resume: 已恢复。
done.terminate: 活动已终止。
done.delete: 已删除。
done.complete: 已成团。
done.fail: 拼团已失败，退款已发起。
done.requested: 已重新发起退款。
done.retried: 任务已重新发起。
done.dismissed: 任务已忽略。
done.run: 已发起一次执行。
done.revoked: 密钥已吊销。
done.removed: 用户已移除。
done.replay: 已开始重新推送。
done.password: 密码已修改，请用新密码登录。
done.unchanged: 内容没有变化，未作保存。
done.cancelled: 任务已取消。
done.resent: 该事件已加入重新推送队列。
done.returned: 售后退款已登记。
done.submitted: 已保存，等待审核。
done.sale.pause: 平台活动已暂停。
done.sale.resume: 平台活动已恢复。
done.sale.terminate: 平台活动已终止。
done.killed: 已终止本次执行。
done.tested: 测试消息已加入队列，结果见下方。
done.held: 已暂缓到期。
done.released: 暂缓已结束。
done.reversed: 已登记退款被退回，这笔退款重新计为应退。

team.PENDING: 待团长支付
team.FORMING: 拼团中
team.SUCCEEDED: 已成团
team.FAILED: 拼团失败
team.CANCELLED: 已取消

order.UNPAID: 待支付
order.PAID: 待成团
order.CONFIRMED: 已确认
order.CANCELLED: 已取消

refund.PENDING: 退款中
refund.SUCCEEDED: 已退款
refund.FAILED: 退款失败
refund.OWED: 尚欠买家
refund.OVERDUE: 超过一天未退

reason.timeout: 支付超时
reason.requested: 主动取消
reason.team_failed: 拼团失败
reason.team_closed: 成团时仍未支付
reason.terminated: 活动被终止、驳回，或商品被停售
reason.late_payment: 逾期支付
reason.duplicate_payment: 重复支付
reason.wrong_amount: 金额不符
reason.after_sale: 售后退款

money.received: 收款
money.held: 待成团
money.earned: 已实现收入
money.refund_pending: 退款中
money.refund_failed: 退款失败
money.refunded: 已退款

statement.orders: 成交订单数
statement.sales: 成交金额
statement.subsidy: 平台补贴
statement.returns: 售后退款
statement.subsidy_returned: 退回补贴
statement.payable: 应结金额
entry.sale: 成交
entry.return: 售后退款

outcome.accepted: 已接受
outcome.refund_requested: 未接受，须退回
outcome.not_accepted: 未接受

event.promotion.created: 创建活动
event.promotion.updated: 修改活动
event.promotion.opened: 活动开始
event.promotion.paused: 暂停活动
event.promotion.resumed: 恢复活动
event.promotion.closed: 活动结束
event.promotion.deleted: 删除活动
event.goods.sold_out: 售罄
event.team.forming: 开团
event.team.succeeded: 成团
event.team.failed: 拼团失败
event.team.cancelled: 拼团取消
event.order.placed: 下单
event.order.paid: 订单支付
event.order.confirmed: 订单确认
event.order.cancelled: 订单取消
event.refund.requested: 发起退款
event.refund.succeeded: 退款成功
event.buyer.erased: 买家已抹除
event.refund.failed: 退款失败
event.task.dead: 任务重试耗尽
event.order.updated: 修改金额
event.promotion.approved: 审核通过
event.promotion.rejected: 审核驳回
event.promotion.announced: 开始预热
event.promotion.starting: 即将开始提醒
event.promotion.ending: 即将结束提醒
event.goods.stopped: 商品已停售
event.team.expiring: 即将过期提醒
event.platform_sale.created: 创建
event.platform_sale.updated: 修改
event.platform_sale.paused: 暂停
event.platform_sale.resumed: 恢复
event.platform_sale.terminated: 终止
event.platform_sale.deleted: 删除
event.schedule.failing: 定时计划开始失败
event.schedule.recovered: 定时计划恢复正常
event.deadline_hold.started: 开始暂缓到期
event.deadline_hold.ended: 暂缓到期结束
event.webhook.failing: Webhook 持续失败
event.webhook.recovered: Webhook 已恢复

job.promotion.open: 自动开始
job.promotion.close: 自动结束
job.promotion.settle: 结算

task.SCHEDULED: 待执行
task.RUNNING: 执行中
task.DONE: 已完成
task.CANCELLED: 已取消
task.DEAD: 重试耗尽

view.upcoming: 待执行
view.overdue: 已逾期
view.running: 执行中
view.dead: 重试耗尽
view.done: 已完成

run.QUEUED: 排队中
run.RUNNING: 执行中
run.SUCCEEDED: 成功
run.FAILED: 失败
run.CANCELLED: 已取消
run.SKIPPED: 已跳过

skip.misfire: 错过了触发时间
skip.overlap: 上一次仍在执行
misfire.fire_once: 补触发一次
misfire.skip: 跳过错过的触发
overlap.skip: 跳过下一次
overlap.queue: 排队一次
overlap.allow: 并行执行
overlap.replace: 终止它，执行下一次
routing.round_robin: 轮询
routing.broadcast: 分片广播
routing.default: 沿用执行器设置
routing.first: 第一个
routing.last: 最后一个
routing.random: 随机
routing.failover: 故障转移
routing.busyover: 忙碌转移
routing.consistent_hash: 一致性哈希
audit.created: 已创建
audit.updated: 已修改
audit.erased: 已抹除
audit.deleted: 已删除
audit.rotated: 已更换密钥或密码
audit.ran: 已手动运行
audit.killed: 已终止运行
audit.signed_in: 已登录
audit.failed: 已拒绝
subject.sign_in_link: 登录链接
subject.sign_in: 登录
subject.failed_sign_in: 登录失败
subject.key: API 密钥
subject.user: 用户
subject.buyer: 买家
subject.webhook: Webhook
subject.executor: 执行器
subject.schedule: 定时计划
language.en: English
language.zh: 中文
format.standard: 标准（带签名的事件）
format.dingtalk: 钉钉
format.wecom: 企业微信
format.feishu: 飞书
format.slack: Slack
call.RUNNING: 执行中
call.STOPPING: 终止中
call.SUCCEEDED: 成功
call.FAILED: 失败
call.CANCELLED: 已取消
call.INTERRUPTED: 已中断
completion.reply: 随响应返回
completion.callback: 通过回调上报
protocol.standard: 标准
protocol.xxl-job: XXL-JOB

delivery.PENDING: 待推送
delivery.RETRYING: 重试中
delivery.SUCCEEDED: 已送达
delivery.FAILED: 失败

stage.reading: 正在读取文件…
stage.checking: 正在校验各行…
stage.saving: 正在处理活动…
import.new: 新建
import.changed: 修改
import.unchanged: 无变化
encoding.utf-8: UTF-8
encoding.gb18030: 简体中文（GBK）
encoding.big5: 繁体中文（Big5）
encoding.shift_jis: 日文（Shift JIS）
encoding.windows-1252: 西欧（Windows-1252）

unit.days: "天"
unit.hours: 小时
unit.minutes: 分钟
unit.seconds: "秒"
short.days: "天"
short.hours: 小时
short.minutes: 分钟
short.seconds: "秒"

weekday.Monday: 周一
weekday.Tuesday: 周二
weekday.Wednesday: 周三
weekday.Thursday: 周四
weekday.Friday: 周五
weekday.Saturday: 周六
weekday.Sunday: 周日
span.day: "日"
span.week: "周"
span.month: 四周

times.both: 开始和结束时间
times.starts: 仅开始时间
times.ends: 仅结束时间
direction.later: 推迟
direction.earlier: 提前

field.at_from: 起始时刻
field.at_to: 截止时刻（不含）
field.buyer_id: 买家
field.identity: 身份标识
field.identities: 身份标识
field.by: 时长
field.choice: 保留哪一方
field.concurrency: 单节点并发数
field.cron: Cron 表达式
field.current_password: 当前密码
field.day: 起始日期
field.direction: 方向
field.encoding: CSV 文件编码
field.events: 事件
field.executor: 执行器
field.file: 文件
field.fixed_delay_seconds: 固定延迟
field.fixed_rate_seconds: 固定频率
field.from: 起始日期
field.goods: 商品
field.key: 任务键
field.limit: 每页
field.list_price: 原价
field.max_attempts: 尝试次数
field.misfire: 停机恢复后
field.order_no: 订单号
field.order_nos: 订单号
field.overlap: 上一次未结束时
field.params: 参数
field.password: 密码
field.password_again: 再次输入密码
field.q: 名称、标题、商品编码或 ID
field.reason: 原因
field.role: 角色
field.routing: 路由策略
field.run_at: 执行时间
field.since: 事件起始时间
field.sku: 商品编码
field.units: 增加的数量
field.team_id: 团号
field.timeout_seconds: 超时时间
field.times: 调整范围
field.to: 截止日期
field.url: 地址
field.urls: 实例
field.user: 用户名
field.version: 版本
field.worksheet: 工作表
field.amount: 金额
field.shipping_amount: 运费
field.discount_amount: 优惠
field.platform_discount_amount: 平台补贴
field.subsidy: 退回补贴
field.quantity: 退货数量
field.payment_id: 支付单号
field.promotion_id: 活动 ID
field.received_from: 收款起始日
field.received_to: 收款截止日
field.paid_from: 渠道支付起始日
field.paid_to: 渠道支付截止日
field.finished_from: 完成起始日
field.finished_to: 完成截止日
field.refund_no: 售后单号
field.review: 审核状态
field.series_id: 系列
field.enrol_until: 报名截止
field.max_price_percent: 最高价格
field.clock_times: 每天的开始时间
field.completion: 执行结果
field.until: 最后一天
field.decision: 审核结果
field.executors: 仅限这些执行器
field.expires_at: 过期时间
field.format: 格式
field.handler: 处理器
field.language: 语言
field.manual: 不定时：仅手动执行，或跟随其他计划执行
field.protocol: 协议
field.rate_limit: 每秒请求数
field.sign_in_links: 可生成登录链接
field.secret: 机器人加签密钥
field.then: 后续计划
field.hold_until: 暂缓至
field.detail: 支付渠道的说明

word.start: 开始
word.pause: 暂停
word.resume: 恢复
word.terminate: 终止
word.scheduled: 未开始
word.selling: 进行中
word.paused: 已暂停
word.over: 已结束
word.pending: 待处理
word.forming: 拼团中
word.succeeded: 已成功
word.failed: 已失败
word.cancelled: 已取消
word.paid: 已支付
word.unpaid: 待支付
word.confirmed: 已确认
word.ended: 已结束
word.terminated: 已终止

# The fields of a campaign. Each has a label. It may also have a hint, and the words for having no value.
field.merchant_id: 商家
field.kind: 类型
field.platform_sale_id: 平台活动
field.name: 名称
field.title: 标题
hint.title: 展示给买家的标题，可不填。
field.description: 描述
field.starts_at: 开始时间
hint.starts_at: 留空则立即开始。
field.ends_at: 结束时间
hint.ends_at: 到点即停止售卖。
field.time_zone: 时区
hint.time_zone: 各时间均按此时区。
field.announce_at: 预热时间
hint.announce_at: 从此刻起，前台可以展示活动价。
none.announce_at: 不启用
field.remind_seconds: 提前提醒
hint.remind_seconds: 在开始前和结束前多久提醒。
none.remind_seconds: 不启用
field.team_size: 成团人数
field.team_ttl_seconds: 成团时限
hint.team_ttl_seconds: 从团长支付时算起。留空或填 0 则至活动结束，预留的库存也会一直保留。
none.team_ttl_seconds: 至活动结束
field.team_remind_seconds: 成团提醒
hint.team_remind_seconds: 在未成的团过期前多久提醒。
none.team_remind_seconds: 不启用
field.pay_timeout_seconds: 支付时限
field.pay_grace_seconds: 支付通知宽限期
hint.pay_grace_seconds: 订单超过支付时限后，继续等待按时付款的支付通知的时长。留空则为支付时限的五分之一，最长一分钟。
field.virtual_fill_min: 虚拟成团最少人数
hint.virtual_fill_min: 截止时支付人数达到此数即算成团。
none.virtual_fill_min: 不启用
field.new_buyers_only: 参团资格
hint.new_buyers_only: 任何人都可以开团。是否为新人由商城判定。
choice.new_buyers_only.no: 不限
choice.new_buyers_only.yes: 仅限新人（老带新）
field.tiers: 阶梯团
field.limit_per_order: 每单限购
none.limit_per_order: 不限
field.limit_per_buyer: 每人限购
none.limit_per_buyer: 不限
field.currency: 币种
field.metadata: 元数据
hint.metadata: JSON 对象，会随每个事件发给商城。
field.goods.sku: 商品编码
field.goods.name: 商品名称
field.goods.price: 活动价
field.goods.list_price: 原价
none.goods.list_price: 同活动价
field.goods.leader_price: 团长价
none.goods.leader_price: 不设
field.goods.tiers: 阶梯
none.goods.tiers.leader_price: 不设
field.goods.quota: 活动库存
none.goods.quota: 不限

# Texts, by their English. Each is a Go format.
"%d calls": "%d 次调用"
"%d campaigns cannot move, and are listed first.": "%d 个活动无法调整，已列在最前。"
"%d failed attempts": 已失败 %d 次
"%d things are allowed, but may be slips": "%d 处内容符合规则，但可能有误"
"%d virtual": 虚拟 %d 人
"%s a second": 每秒 %s 次
"%s after each run": 每次执行结束后 %s
"%s after returns": 售后退款后 %s
"%s before returns": 售后退款前 %s
"%s in refunds": 退款 %s
"%s late": 延迟 %s
"%s ms": "%s 毫秒"
"%s still owed": 尚欠买家 %s
"%s, line %d": 第 %[2]d 行%[1]s
"%s, tier %d": 第 %[2]d 档%[1]s
"%s (leader %s)": "%s（团长价 %s）"
": ": "："
A CSV or xlsx file, of up to %d MB and %s rows.: CSV 或 xlsx 文件，不超过 %d MB、%s 行。
A refund cannot be taken back. Go on?: 退款发起后无法撤回。是否继续？
A row for each SKU. Rows with an id and a version, as an export has, edit that campaign.: 每个商品一行。带有活动 ID 和版本的行（如导出的文件）会修改对应活动。
A team's outcome is final. Go on?: 拼团结果一经确定无法更改，是否继续？
Actual: 实际
Add a line: 添加一行
Add a tier: 添加一档
Remove this tier: 删除此档
Tier %d: 第 %d 档
people: "人"
Larger teams can pay less. The team size above is tier 1. Every SKU has a price in each tier, and its tiers share its quota.: 人数越多，价格可以越低。上方的成团人数为第 1 档。每个商品在各档都有自己的价格，各档共用该商品的库存。
The leader's price is for one unit of the order that opens a team, once for each buyer. With 0 that unit is free, and with a blank the leader pays as others do.: 团长价只适用于开团订单中的一件，每位买家限享一次。填 0 表示这一件免单，留空则团长与团员同价。
Empty a SKU's own line to remove it, with its tiers.: 清空商品所在的一行，即可连同各档价格一起删除。
Preview the prices: 预览价格
What buyers pay for one unit: 买家购买一件应付
The leader pays: 团长应付
A joiner pays: 团员应付
Addresses that events are sent to, signed, and chats that get alerts.: 接收带签名事件的地址，以及接收告警的群聊。
After-sale refunds: 已申请售后退款
All the orders of the buyer %s: 查看买家 %s 的全部订单
All the orders of the payment %s: 查看支付单 %s 的全部订单
All campaigns that match: 查看所有匹配的活动
All move together, or none does. A campaign that has opened keeps its start.: 所选活动要么全部调整，要么都不调整。已开始的活动不改变开始时间。
All the team's orders: 查看该团的全部订单
Amount: 金额
Any JSON, or nothing. For plain text, put it in double quotes.: 任意 JSON，可留空。纯文本请加英文双引号。
Any JSON. For plain text, put it in double quotes.: 任意 JSON。纯文本请加英文双引号。
At least 10 characters. You will be signed out everywhere.: 至少 10 个字符。修改后所有设备都需重新登录。
Attempt %d: 第 %d 次尝试
Attempt: 次数
Attempts: 尝试次数
"Back in stock: %s": 退回库存：%s
Built in: 内置
Buyers: 买家数
By hand, or after another: 手动，或跟随其他计划
Calls: 调用
Change: 变更
Changed at: 变更时间
Create it paused: 创建后保持暂停
Deleted. Its history stays until it is pruned.: 已删除。执行记录保留至被清理为止。
Disable: 停用
Disabled: 已停用
Enable: 启用
Events. With none ticked, all are sent, or to a chat, only trouble.: 事件。不勾选则推送全部；群聊则只推送异常。
Expired %s: 已于 %s 过期
Expires %s: "%s 过期"
Failing since: 开始失败于
"Fill in one: a cron expression, a fixed rate, a fixed delay, or the box.": Cron 表达式、固定频率、固定延迟和“不定时”，任选一项。
Finished: 结束时间
For XXL-JOB, the name is its appname.: 使用 XXL-JOB 时，名称即其 appname。
For a chat only.: 仅用于群聊。
"For the shop role only: one name on each line. With none, it may use them all.": 仅用于商城后端角色：每行一个名称，留空则不限。
History of deleted schedules: 已删除计划的执行记录
If a DingTalk or Feishu bot has one. Neither it nor the bot's URL is shown again.: 钉钉或飞书机器人开启加签时填写。密钥和机器人地址保存后不再显示。
Instance: 实例
It cannot be called until PINTUAN_XXL_ACCESS_TOKEN is set.: 设置 PINTUAN_XXL_ACCESS_TOKEN 之后才能调用。
It is disabled, by an admin or by a reply of 410. Its events wait until it is enabled.: 已被管理员或 410 响应停用。事件会保留，启用后再发送。
Kill this run? It will not be tried again.: 终止本次执行？终止后不会重试。
Kill: 终止
Leave it empty for never.: 留空表示永不过期。
Limits: 限制
Log: 日志
Make a new secret? The old one signs beside it for a day.: 生成新密钥？一天之内新旧密钥同时签名。
New secret: 更换密钥
No changes here.: 暂无变更。
On each node. Leave it empty for no limit.: 按每个节点计。留空表示不限。
Read from the start: 从头查看
Read on: 继续查看
Remove the secret: 移除密钥
Request id: 请求编号
Run %d: 执行记录 %d
Run once with other parameters: 用其他参数执行一次
Send a test: 发送测试
The schedules to run once a run has succeeded, one name on each line.: 执行成功后接着执行的定时计划，每行一个名称。
Trouble only: 仅异常
What is left empty is as the executor has it.: 留空的项沿用执行器的设置。
Which of the executor's jobs. XXL-JOB needs one.: 执行器中的哪个任务。XXL-JOB 必填。
Who has changed what, and who has signed in. Secrets, URLs and parameters are never recorded.: 谁改了什么，谁登录过。密钥、URL 和参数一律不记录。
In each 5 minutes, only the first 20 failures of a user, of a merchant's links, or of unknown names or links are recorded.: 每 5 分钟内，同一用户、同一商家的链接、未知的用户名或链接，各只记录前 20 次失败。
XXL-JOB always uses a callback.: XXL-JOB 始终通过回调上报。
after %s: 跟随 %s
by %s: 操作人：%s
by the clock: 定时触发
by the system: 系统自动
Campaign: 活动
Cancel: 取消
Cancel the task: 取消任务
Cancel the task %s?: 取消任务 %s？
Change the amounts: 修改金额
Change your password: 修改密码
Changes: 变更
Choose the file again, to import it.: 请重新选择文件后再导入。
Column: "列"
Complete the team: 直接成团
Completing confirms the paid orders, and failing refunds them. Both cancel the unpaid orders.: 直接成团会确认已支付的订单，判定失败则会退款。两者都会取消未支付的订单。
Confirm the new times: 确认调整
Copy: 复制
Count the events: 统计事件数
Create: 创建
Create one: 新建活动
Create the campaign: 创建活动
Created: 创建时间
Decide by hand: 人工处理
Delete the executor %s? Its delayed tasks will wait for another of that name.: 删除执行器 %s？其延时任务将等待同名的新执行器。
Delete the schedule %s, and cancel its runs?: 删除定时计划 %s，并取消其执行？
Delete this webhook, and its deliveries?: 删除该 Webhook 及其推送记录？
Deliveries: 推送记录
A page of deliveries of webhook %d: Webhook %d 的一批推送
Delivery %d of webhook %d: Webhook %[2]d 的推送 %[1]d
Detail: 详情
Dismiss: 忽略
Duration: 耗时
Earlier: 往前
Edit: 编辑
Edit the campaign: 编辑活动
Edit, or send events again: 编辑或重新推送
Empty a line to remove it.: 清空一行即可删除。
End it earlier, at %s (%s)?: 提前到 %s（%s）结束？
Ends: 截止
Ends in: 距结束
Engine: 任务引擎
Event: 事件
Every %s: 每 %s
Export %s: 导出 %s
Fail the team: 判定失败
Failing: 正在失败
Filter: 筛选
More filters: 更多筛选
Find a campaign, SKU, order, buyer, team or payment: 查找活动、商品编码、订单、买家、团或支付单
First page: 第一页
For programs that call the API.: 供调用 API 的程序使用。
For rows that name none.: 用于未填写此项的行。
For the merchant role only.: 仅商家角色需要填写。
Found by the sweep: 兜底扫描触发
found by the sweep: 兜底扫描触发
From one firing to the next.: 两次触发之间的间隔。
From the end of one run to the next firing.: 从上一次执行结束到下一次触发。
Give %s a new password? They will be signed out.: 重置 %s 的密码？该用户将退出登录。
Go to the campaigns: 返回活动列表
goods %s + shipping %s − discount %s: 商品 %s + 运费 %s − 优惠 %s
Healthy: 正常
Import a spreadsheet: 导入表格
Import these campaigns: 确认导入
In %s. A past time means now.: 按 %s 时区。过去的时间表示立即执行。
It cannot start now: 现在无法开始
It goes on the timeline.: 将记录在时间线中。
It has opened, so these changes of yours cannot be made: 活动已开始，你的以下修改无法生效
It is spelled right, and is new. If not, correct it below.: 拼写无误，确为新商家。如有误请在下方更正。
It names the task, for this executor.: 在该执行器下唯一标识此任务。
It never fires again.: 今后不会再触发。
Its heartbeat lapses in: 心跳有效期剩余
Last attempt: 最近尝试
Last error: 最近错误
Last firing: 上次触发
Lateness: 触发延迟
Lateness of each task: 各任务的延迟
Later: 往后
Latest tasks: 最近任务数
Leader: 团长
leader %s: 团长价 %s
Leader's discount: 团长优惠
It is taken off one unit.: 仅优惠其中一件。
list price %s: 原价 %s
Listed: 固定配置
lowest of %d: "%d 款中最低"
Median: 中位数
Menu: 菜单
"Messages dropped because they were not ours: %d": 已丢弃无法识别的消息 %d 条
Missed, with all up to %s: 已错过，含截至 %s 的所有触发
Money paid: 已付金额
Move the others: 调整其余活动
Move times: 调整时间
"Need an account, or a new password? Ask an admin, or on the server run:": 需要账号或忘记密码？请联系管理员，或在服务器上运行：
Net revenue: 净收入
Never: 不启用
New campaign: 新建活动
New delayed task: 新建延时任务
New executor: 新建执行器
New key: 新建密钥
New schedule: 新建定时计划
New user: 新建用户
New webhook: 新建 Webhook
Next firing: 下次触发
Next firings: 后续触发时间
Next page: 下一页
Next try in: 距下次重试
No campaigns here.: 暂无活动。
No deliveries here.: 暂无推送记录。
No limit: 不限
No money was received on these days.: 这些日期内没有收款。
No orders here.: 暂无订单。
No orders yet.: 还没有订单。
No payment has been received.: 尚未收到支付。
No payments here.: 暂无支付记录。
No refunds here.: 暂无退款。
No runs yet.: 还没有执行记录。
No schedules here.: 暂无定时计划。
No task has run yet.: 还没有执行过任务。
No tasks here.: 暂无任务。
No teams here.: 暂无拼团。
none: "无"
None is live, so its tasks fail.: 没有在线实例，其任务将会失败。
None of these times would move.: 这些活动的时间都不会改变。
"Not saved: the campaign changed while you were editing": 未保存：编辑期间活动已有变动
Nothing has been imported. Correct the sheet, and try again.: 未导入任何内容。请修正表格后重试。
Nothing was found. An order number, a buyer or a payment must be given whole.: 未找到结果。订单号、买家和支付单号须完整输入。
of %s: 共 %s
of finished teams: 按已结束拼团统计
Oldest overdue: 最早逾期
One URL on each line. Instances that send heartbeats need none.: 每行一个地址。发送心跳的实例无需填写。
Only the first %d are listed.: 仅列出前 %d 个。
Only where several hold campaigns.: 仅在多个工作表都含活动时填写。
Opens in: 距开始
Order: 订单
Orders over time: 订单趋势
Orders placed per %s: 每 %s的下单量
Outcome: 结果
Pages: 分页
Paid: 已支付
paid %s: 渠道支付于 %s
Paid orders: 已付订单
Past events are being sent again.: 正在重新推送历史事件。
Pay within: 支付剩余
Payment: 支付单
payment %s: 支付单 %s
Payments: 支付记录
People who sign in here.: 可登录控制台的人员。
Pick from a calendar: 从日历中选择
pintuan: 拼团
Placed: 下单时间
Planned: 计划
Preview: 预览
Price: 活动价
Problem: 问题
quota %s: 库存 %s
Reason: 原因
Received: 收到时间
"Redis does not answer, so each wake-up is checked in the database:": Redis 无响应，每次唤醒改为查库校验：
Refund after the sale: 售后退款
"Refunds pending for over a day: %s": 超过一天仍未退回：%s 笔
"Refunds that have failed: %s": 退款失败：%s 笔
Remove: 移除
Remove %s? They will be signed out.: 移除 %s？该用户将退出登录。
Repeats: 重复规则
Reply: 响应
Request again: 重新发起
Request the refund: 发起退款
Requested: 发起时间
Reset the password: 重置密码
Retry: 重试
Revoke: 吊销
Revoke the key %s? It stops working at once.: 吊销密钥 %s？吊销后立即失效。
Row: "行"
Run now: 立即执行
Running: 运行中
Save: 保存
Save with the earlier end: 确认提前并保存
Schedule: 计划名称
Search: 搜索
See campaign %d: 查看活动 %d
See the tasks: 查看任务
Select %s: 选择%s
Select all: 全选
Selected: 已选
Sell these units again, unless the campaign has finished or the SKU is stopped: 将退回的商品重新上架销售（活动已结束或商品已停售则不上架）
Send %d events again?: 重新推送 %d 个事件？
Send %s events or more again?: 重新推送至少 %s 个事件？
Send again: 重新推送
Sending the file…: 正在上传文件…
Sign in: 登录
Sign out: 退出登录
Enter the console: 进入控制台
Switch to this merchant: 切换到此商家
Keep my present sign-in: 保持当前登录
This browser is signed in as %s. If you go on, that sign-in ends.: 此浏览器当前登录的是 %s。继续操作将退出该账号。
"This browser is still signed in as:": 此浏览器当前登录的仍是：
A link works once, for a minute. If it fails, come in again from the mall's own site.: 链接一分钟内有效，且只能使用一次。如未能进入，请从商城网站重新进入。
A link works once, for a minute. The mall's own site gives you a new one each time.: 链接一分钟内有效，且只能使用一次。每次从商城网站进入都会生成新链接。
Come in again from the mall's site: 请从商城网站重新进入
Your sign-in has ended. The mall's own site lets you in again, and you need no password.: 登录已结束。从商城网站即可重新进入，无需密码。
To keep what you had typed, leave this tab open and come in from another. Then go on here.: 如需保留已填写的内容，请不要关闭此标签页，在另一个标签页重新进入后，再回到这里继续。
I have come in again: 我已重新进入
I have an account with a password: 使用账号密码登录
You have come in from the mall's own site, so you have no password here. A sign-in lasts up to 12 hours.: 你是从商城网站进入的，因此这里没有密码。每次登录最长保持 12 小时。
Timelines show your changes under the name %s.: 你的操作在时间线中显示为 %s。
For the shop role only. It can then sign anyone in as any merchant. Taking this away signs them all out.: 仅适用于商城后端角色。勾选后，该密钥可让任何人以任意商家身份登录；取消勾选会让这些人全部退出登录。
Six or seven fields as in Quartz, or five as in a crontab.: Quartz 格式的六或七个字段，或 crontab 格式的五个字段。
Skip to the content: 跳到正文
Started: 开始执行
Status: 状态
Stopped: 已停止
Success rate: 成团率
All tiers: 全部阶梯
Revenue before returns: 售后退款前收入
Task: 任务
Team: "团"
Team %d: "%d 号团"
shard %d of %d: 分片 %d，共 %d 片
teams of %d: "%d 人团"
"Teams with less time: %s. Money paid in them: %s.": "%s 个团的时限将缩短，涉及已付金额 %s。"
Template %s: "%s 模板"
Terms: 活动规则
That broke off, and may or may not have been done. Look before you try again.: 操作中断，无法确定是否已生效。请先核对再重试。
The buyer's id is replaced by a random one, and the orders lose their metadata and identities. Every sum stays.: 买家 ID 将替换为随机 ID，订单的元数据和身份标识将被清空，各项汇总数字不变。
The whole id, exactly as the shop sends it.: 完整的买家 ID，须与商城传入的完全一致。
Find the orders: 查找订单
Erase %s?: 抹除 %s？
"Orders to change: %d": 涉及订单：%d 笔
This cannot be undone. It does not reach backups, exported sheets or the shop's own records. The buyer's limits hold until their campaigns end.: 此操作无法撤销，也不会改动备份、已导出的表格和商城自己的记录。该买家已占用的限购额度保留至活动结束。
Erase this buyer: 抹除此买家
No order has this buyer, so there is nothing to erase.: 没有该买家的订单，无需抹除。
"The buyer has been erased. Orders changed: %d.": 买家已抹除，涉及 %d 笔订单。
has the order %q, which is not finished: 订单 %q 尚未完成
is owed a refund for the order %q: 订单 %q 还有未退还的款项
has an event that waits for delivery to webhook %d: 还有事件等待推送到 Webhook %d
That did not work: 操作未成功
"The connection broke. An import is all or nothing: look at the campaigns before you try again.": 连接已中断。导入要么全部成功，要么都不生效：重试前请先查看活动列表。
The deadline of team %d: "%d 号团的截止时间"
The engine and the timer are this node's. The tasks are every node's.: 引擎和定时器为本节点状态，任务数据涵盖所有节点。
The file has changed since it was chosen. Choose it again.: 文件在选择后已被修改，请重新选择。
The form now has your changes on top of theirs. Look it over, and save again.: 表单已在最新内容上合并了你的修改，请核对后再次保存。
The goods come to %s. A payment of any other amount than the new one is refunded.: 商品金额为 %s。与新金额不符的支付将被退回。
The merchant %q has no campaign yet: 商家 %q 还没有任何活动
The schedule %s: 定时计划 %s
The secret for %s is shown only this once. Copy it now.: "%s 的凭据仅显示这一次，请立即复制保存。"
The sheet changes nothing.: 该表格不会带来任何变更。
"The sheet has been imported: %d new, %d changed.": 表格已导入：新建 %d 个，修改 %d 个。
The sheet has been imported.: 表格已导入。
"The timer is unavailable, so the sweep runs tasks a second or two late:": 定时器不可用，任务改由兜底扫描触发，会延迟一两秒：
The times of %d campaigns have been moved.: 已调整 %d 个活动的时间。
Their password is made for them, and shown once.: 密码自动生成，仅显示一次。
Theirs: 对方的
There is no remote executor yet. An admin can make one.: 还没有远程执行器，可由管理员创建。
These are all since %s.: 即 %s 以来的全部事件。
These are the %d nearest in time. Filter to find others.: 仅显示时间最近的 %d 条，其余请通过筛选查找。
These are the newest.: 仅显示最新的结果。
"These have been deleted meanwhile, and are left out:": 以下活动已被删除，不在调整之列：
These teams will have less time to fill. Any that fails is refunded.: 这些团的成团时限将缩短，未能成团的将退款。
This is a preview. Nothing has been saved yet.: 以下为预览，尚未保存。
This page has stopped updating. It may be out of date.: 页面已停止更新，内容可能不是最新的。
Timeline: 时间线
Timer: 定时器
Times are in %s.: 时间按 %s 时区显示。
Live: 实时
Not updating: 已停止更新
Show on a wall: 大屏模式
Full screen: 全屏
Back to the console: 返回控制台
Paid in this sale: 本场成交额
Paid today: 今日成交额
Show the figures in %s: 查看 %s 的数据
"Orders: %s": "%s 单"
The first payment will show here within seconds.: 第一笔支付到账后，几秒内就会显示在这里。
Average order: 单均金额
Teams forming: 正在拼团
Teams succeeded: 已成团
Paid by the minute: 每分钟成交额
Today by the hour: 今日每小时
The whole sale: 整场活动
Nothing has been paid yet.: 还没有支付。
Top campaigns: 活动排行
No campaign has sold yet.: 还没有活动成交。
Sold out: 已售罄
Nothing has sold out.: 没有售罄的商品。
Refused checkouts: 下单被拒
No checkout has been refused.: 没有被拒绝的下单。
Coming next: 即将开始与结束
Opens: 开始
Closes: 结束
Nothing is due to open or close.: 没有即将开始或结束的活动。
Needs attention: 待处理
Nothing needs attention.: 没有需要处理的事项。
"Rows: %s": 共 %s 条
Checkouts: 下单次数
Other campaigns: 其他活动
No known campaign: 未知活动
A refused checkout leaves no order, so it is only counted. The counts are kept for a week.: 被拒绝的下单不会生成订单，因此只有计数。计数保留一周。
This list may be long, so it is added up only when you ask.: 列表可能很长，需要时才会合计。
Add it up: 立即合计
Added up at %s. This page does not update itself.: 合计于 %s，本页不会自动更新。
The days and times select teams by when they finished.: 日期和时刻按拼团结束的时间筛选。
Today: 今天
Total: 合计
Yesterday: 昨天
This month: 本月
Last month: 上月
Booked: 入账时间
Sales and returns: 结算明细
Orders count on the day of their confirmation, and returns on the day of their request. Payable is sales and subsidy, less what was returned of each. No commission is taken off.: 订单按确认当天入账，售后退款按发起当天入账。应结金额 = 成交金额 + 平台补贴 − 售后退款 − 退回补贴，未扣除佣金。
Final. These figures will never change.: 已定稿，以下数字不会再变。
Not final. These figures can change until two minutes after the last day ends.: 尚未定稿。最后一天结束两分钟后，数字才不再变化。
No order was confirmed or returned on these days.: 这些日期内没有成交或售后退款。
The part of the discount that the platform pays the merchant for.: 优惠中由平台承担、需补给商家的部分。
Leave it blank for this return's share, by units or else by amount.: 留空则按退货数量分摊；不退货时按退款金额分摊。
"Subsidy returned: %s": 退回补贴：%s
"must be all the rest of the order's subsidy, since nothing else is left to return: leave it out": 订单已无其他可退内容，须退回剩余的全部补贴：请留空
Unavailable: 不可用
Unfinished teams: 未完成的团
Unit: 单位
"Units: %s": 共 %s 件
Unit price: 单价
Units taken: 已占库存
"Units held for teams: %s": 为未成的团预留：%s 件
An unfinished team holds a unit for each member that it still needs, so that it can fill. These units are not yet taken, but no new team can use them, and the quotas must leave room for them.: 未成的团每差一人就预留一件，保证能够成团。预留的库存不计入已占库存，但不能用于开新团，调低库存时也须留出。
Unpaid orders: 未付订单
"Money unpaid": "未付金额"
"At the moment, this would cancel no order.": "目前不会取消任何订单。"
"Add stock": "增加库存"
"Stop": "停售"
"Cancel its orders": "取消其订单"
"Stopped for good": "已永久停售"
"Stopped, and its orders cancelled": "已停售，并取消其订单"
"Cancel the orders of this stopped SKU?": "取消这个已停售商品的订单？"
"Stop this SKU for good?": "永久停售这个商品？"
"It never sells again in this campaign, and is free for another.": "该商品在本活动中不再销售，可以参加其他活动。"
"Its units then cover no team. If the teams cannot all fill, the youngest fail and are refunded.": "其库存不再用于成团。如果剩余库存不够所有的团凑满，最晚开的团会失败并退款。"
"For 30 days, the merchant's new campaigns with this SKU need review.": "30 天内，该商家含有此商品的新活动都需要审核。"
"Keep its orders": "保留其订单"
"Stop, and cancel its orders": "停售并取消其订单"
"Go back": "返回"
"%s has been stopped.": "%s 已停售。"
"%d orders are being cancelled, and %s has been stopped.": "正在取消 %d 个订单，%s 已停售。"
"The quota of %s has been raised by %d, to %d.": "%s 的活动库存已增加 %d 件，现为 %d 件。"
"This sends the campaign back for review, as an edit would.": "与编辑一样，这会让活动重新进入审核。"
"They come on top of the quota, and of what anyone else adds meanwhile.": "在现有库存之上增加，其他人同时增加的数量也会累加。"
"Cancel orders": "取消订单"
"Cancel the order": "取消订单"
"Cancel orders by their numbers": "按订单号取消订单"
"One on each line, up to 1,000.": "每行一个，最多 1,000 个。"
"Count again": "重新统计"
"Count them first": "先统计"
"These orders would be cancelled, including those of any team that fails as a result": "将取消以下订单，含因此失败的团中的订单"
"%d orders have been cancelled.": "已取消 %d 个订单。"
"Lowest in 30 days: price %s, list price %s": "30 天内最低：活动价 %s，原价 %s"
"In no other campaign for 30 days": "30 天内未参加其他活动"
"Last rejected by %s, at %s": "上次由 %s 于 %s 驳回"
"Changed since then:": "此后的修改："
"Nothing has changed since then.": "此后没有任何修改。"
"Not rejected yet: these campaigns have unfinished orders": "尚未驳回：这些活动还有未完成的订单"
"Reject all the same": "仍然驳回"
What: 基本信息
What runs when a task fires. Admins set up the remote ones.: 任务触发后由执行器处理。远程执行器由管理员配置。
What you had typed is back. It has not been saved yet.: 已恢复你之前填写的内容，尚未保存。
Your sign-in has ended. Sign in again, and the page comes back with what you had typed.: 登录已失效。重新登录后将回到原页面，已填写的内容会保留。
That form has already been sent, and does not act twice.: 该表单已提交过，不会重复执行。
See the result: 查看结果
Open a new form: 打开新表单
This order has had a refund since you opened this form: 你打开此表单后，该订单已有新的退款
I have seen the refunds below, and more is owed.: 我已核对下列退款，确认仍需再退一笔。
Some of these times have been moved since you opened this form: 你打开此表单后，部分活动的时间已被调整
I have seen their present times below, and want to move them further.: 我已核对下方的当前时间，确认要在此基础上继续调整。
"When you opened this form: %s → %s": "你打开此表单时：%s → %s"
Hold the deadlines while the payment provider's notices are delayed. No unpaid order then times out, and no team is decided by its deadline. Campaigns open and close as ever.: 支付渠道的通知延迟时，可暂缓到期。期间未支付订单不会超时，拼团也不会因到期而成团或失败；活动照常开始和结束。
Started by: 发起方
An outage: 服务中断
Since: 开始于
Before you end it, compare the orders, payments and refunds with the shop's, and send the payment notices that the backup lacks.: 结束前，请先与商城核对订单、支付和退款，并补发备份中缺少的支付通知。
End the hold? Overdue orders are cancelled and overdue teams are decided at once.: 确定结束暂缓？已超时的订单将立即取消，已到期的拼团将立即判定结果。
End the hold now: 立即结束暂缓
No hold is in force.: 当前没有暂缓。
Change the hold: 修改暂缓
Start a hold: 开始暂缓
Your hold takes the place of the one in force, and so ends at the time that you give.: 你设置的暂缓将取代当前的暂缓，并在你填写的时间结束。
Up to 1,000 calls. Left blank, it grows while the receiver answers well. Not for a chat.: 最多 1,000。留空则在接收方响应良好时自动增加。不适用于群聊。
Up to a day from now.: 最长为从现在起一天。
Every page shows it, to merchants too.: 会显示在每个页面上，商家也能看到。
Hold the deadlines: 暂缓到期
Deadlines are on hold until ops end the hold.: 已暂缓到期，直至运营手动结束。
"Deadlines are on hold until %s (%s).": "已暂缓到期，直至 %s（%s）。"
There has been an outage, so the orders and teams from before it wait for their payment notices.: 服务曾中断，中断前的订单和拼团将继续等待支付通知。
No unpaid order times out, and no team is decided by its deadline.: 未支付订单不会超时，拼团也不会因到期而判定结果。
The database has been restored from a backup.: 数据库已从备份恢复。
See the hold: 查看暂缓
The end of a deadline hold: 暂缓到期的结束
The time to pay of some orders: 一批订单的支付时限
Its time to pay is over. It waits for a payment notice.: 支付时限已过，正在等待支付通知。
Its deadline has passed. It waits for payment notices.: 已到期，正在等待支付通知。
Pay by: 支付截止
Its grace ends: 宽限期截止
A hold on deadlines puts this off.: 暂缓到期期间顺延。
"key %s": "幂等键 %s"
Key for the provider: 支付渠道幂等键
"Reversals by the provider: %s": "被支付渠道退回 %s 次"
Report a reversal: 登记被退回
Has the provider reversed this refund?: 这笔退款被支付渠道退回了吗？
Report it only if the money has come back to you, and the buyer does not have it. The refund is then owed again, and requesting it again pays it under a new key.: 仅当款项已退回商户、买家并未收到时才登记。登记后这笔退款重新计为应退，再次发起时将使用新的幂等键付款。
"The database's commits are not durable, so a crash of its machine can lose orders and payments. Set each of these to 1:": 数据库的提交未持久化，所在机器宕机时可能丢失订单和支付记录。请将以下各项设为 1：
It is failing.: 推送正在失败。
Its deliveries are tried again, and the first that succeeds sends all that wait.: 系统会持续重试；一旦有一次成功，积压的推送将立即发出。
Quota lowered by ops: 库存已被运营调低
It has opened as ops approved it, so you can only raise a quota or end it sooner. Ops can change the rest.: 活动已按审核通过的内容开始，你只能增加库存或提前结束；其余内容须由运营修改。
It has opened, so only its texts, its end, its reminders, its time to pay and its quotas can change. A new time to pay or grace holds for new orders.: 活动已开始，只能修改文案、结束时间、提醒、支付时限和库存。新的支付时限和宽限期只对新订单生效。
Ops review it before it can sell, and again after any change to its texts, goods, times or terms.: 须经运营审核才能销售；修改文案、商品、时间或规则后需重新审核。
A SKU whose quota is left blank keeps the one that it has.: 库存留空的商品将保持原有库存不变。
Ops have paused it, so only ops can resume it.: 活动已被运营暂停，只有运营可以恢复。
Its merchant cannot resume it.: 商家无法自行恢复。
For 30 days, the merchant's new campaigns with any of its SKUs need review. An approval or a resume by ops clears that.: 此后 30 天内，该商家含有其中任一商品的新活动都须审核；运营审核通过或恢复活动后即解除。
"%d starts are skipped, since the series has them already.": "系列中已有 %d 个场次，将跳过。"
There is nothing to make.: 没有需要新建的场次。
When: 活动时间
Where the money is now, by the day on which it was received. The first figure is the sum of the others.: 按收款日期列出每笔款项现在的去向。第一个数等于其余各数之和。
Window: 活动时间
With 0, only units are returned.: 填 0 表示只退货、不退款。
Worst: 最大值
You have both changed these. Which should stay?: 以下内容双方都作了修改，保留哪一方？
Yours: 你的
"YYYY-MM-DD hh:mm": "年-月-日 时:分"
"%d campaigns have been approved.": 已通过 %d 个活动。
"%d campaigns have been rejected.": 已驳回 %d 个活动。
"%d copies have been made.": 已创建 %d 场。
"%s of the list price": 原价的 %s
A rejection needs one, and the merchant sees it.: 驳回时必填，商家可见。
Approve: 通过
"Campaigns that obey the last change already, and have yet to show it in lists: %s": 最近的改动已对所有活动生效，尚有 %s 个未同步到列表
Copy %d: 第 %d 场
"Each copy starts afresh, and is as long as the original:": 每一场的库存重新计算，时长与原场次相同：
Enrol: 报名
For the shop: 供商城使用
In per cent of the list price.: 占原价的百分比。
It cannot sell until it is approved. An edit by its merchant sends it back for review.: 通过审核前无法销售。商家修改后会重新提交审核。
It cannot sell until ops approve it.: 运营审核通过前无法销售。
At these times, an everyday campaign gives way to this one. While this one has units left, the other takes no order for these SKUs, except to join a team.: 以下时段日常活动让位于本活动。本活动尚有库存时，日常活动中的这些商品只能参团，不能另行下单。
At these times, a platform sale comes first. While it has units left, this campaign takes no order for these SKUs, except to join a team.: 以下时段平台活动优先。平台活动尚有库存时，本活动中的这些商品只能参团，不能另行下单。
Gives way to a platform sale: 让位于平台活动
once ops approve the enrolment: 报名审核通过后生效
"%s and %d more SKUs": "%s 及另外 %d 个商品"
It goes on every campaign's timeline, so each enrolled merchant sees it.: 会记入其中每个活动的时间线，所有报名商家都能看到。
It has never been approved.: 尚未通过过审核。
It resumes with the sale, unless you pause it here too.: 除非在此单独暂停，否则会随平台活动一起恢复。
Its platform sale is paused.: 所属平台活动已暂停。
Make the copies: 创建这些场次
"Enrolment would already be closed for %d of the copies, so only ops could enrol campaigns there:": 以下 %d 场创建时报名已截止，只有运营能为其报名：
"%d slots": "%d 场"
Platform sale paused: 平台活动已暂停
Platform sale resumed: 平台活动已恢复
Planned end: 原定结束时间
Terminated at %s, before its start: 已于 %s 终止，未曾开始
It waits for ops to approve it.: 需等待运营审核通过。
It waits for its merchant to edit it, and for ops to approve it.: 需等待商家修改，并由运营审核通过。
It waits for its platform sale to resume.: 需等待所属平台活动恢复。
Its start has passed, so it will then open at once.: 开始时间已过，届时将立即开始。
It goes on the sale's timeline. If the campaigns move, it goes on theirs too, so each enrolled merchant sees it.: 会记入平台活动的时间线。若其中的活动随之调整时间，也会记入各活动的时间线，所有报名商家都能看到。
It cannot sell until it is approved and resumed. It has opened, so its goods, prices and rules can no longer change. Its merchant can edit its texts or quotas, which sends it back for review.: 审核通过并恢复后才能售卖。活动已开始，商品、价格和规则不能再修改。商家可以修改文案或库存，修改后会重新提交审核。
To sell on other terms, terminate it and enrol a new campaign. Once enrolment has closed, only ops can enrol one.: 如需按其他条件售卖，请终止此活动并重新报名。报名截止后，只有运营能代为报名。
To sell on other terms, terminate it, then copy it and change the copy.: 如需按其他条件售卖，请终止此活动，再复制一份并修改。
Saved. The announcement has moved with the start, to %s.: 已保存。预热时间已随开始时间调整为 %s。
Saved, and sent for review. The announcement has moved with the start, to %s.: 已保存并提交审核。预热时间已随开始时间调整为 %s。
"The times of %d campaigns have been moved. Not moved: %s": 已调整 %d 个活动的时间。未调整：%s
Merchants see it before they enrol.: 商家报名前可以看到。
"Move its campaigns too? Unfinished ones: %s": 同时调整其中 %s 个未结束活动的时间？
New platform sale: 新建平台活动
No platform sales here.: 暂无平台活动。
Nothing has changed.: 没有改动。
Nothing waits here.: 暂无待处理的活动。
On these days. With none ticked, on every day.: 重复的日期。都不勾选则为每天。
Once moved, it waits for review again.: 调整后需要重新审核。
One of a series: 查看同系列
Price against list price: 活动价 / 原价
Reject: 驳回
"Rejected: %s": 已驳回：%s
Repeat: 重复
Save, and move them all: 保存并全部调整
Since its last approval: 上次通过后的改动
Starts in: 距计划开始
That is meant. If not, correct it below.: 确认无误。如有误，请在下方更正。
The id of a sale to enrol the new campaigns in.: 新活动要报名的平台活动 ID。
The start: 同开始时间
The times are in this zone.: 各时间均按此时区。
This would make %d copies. Nothing has been saved yet.: 将创建 %d 场，尚未保存。
Unless you change it, it moves with the start.: 不修改则随开始时间一起移动。
A platform sale's campaigns catch up with it: 将平台活动的改动同步到其中的活动

# Refusals and warnings.
"a chat's secret is its bot's: change it there, and then here": 群聊的密钥属于其机器人：请先在机器人处更换，再在此处修改
"cannot change between standard and a chat's: make another webhook": 不能在标准格式与群聊格式之间切换，请另建一个
does not go with a chat, which is sent one message at a time: 不适用于群聊，群聊每次只发送一条消息
goes only with a bot that signs, as DingTalk's and Feishu's do: 仅适用于支持加签的机器人（钉钉、飞书）
goes only with a chat's format: 仅适用于群聊格式
goes only with the shop role: 仅适用于商城后端角色
is built in, so the schedule takes no handler, routing, timeout_seconds or max_attempts: 是内置执行器，不能设置处理器、路由策略、超时时间或尝试次数
"is required for an XXL-JOB executor: it is the name in @XxlJob": 对 XXL-JOB 执行器必填，即 @XxlJob 中的名称
is required, unless there is fixed_rate_seconds, fixed_delay_seconds or manual: 必填，除非设置了固定频率、固定延迟或仅手动执行
its calls carry PINTUAN_XXL_ACCESS_TOKEN, and no secret of its own: 其调用携带 PINTUAN_XXL_ACCESS_TOKEN，没有自己的密钥
its event has been pruned: 其事件已被清理
"makes a cycle: %.1000s": 形成了循环：%.1000s
must be a schedule that exists: 必须是已存在的定时计划
must be admin, ops, viewer or merchant: 须为管理员、运营、只读或商家
must be admin, ops, viewer, merchant or shop: 须为管理员、运营、只读、商家或商城后端
must be after %s, as events up to then have been pruned: 须晚于 %s，此前的事件已被清理
must be callback, as XXL-JOB's executors only queue a call before they reply: 必须通过回调上报，因为 XXL-JOB 执行器响应时任务只是进入了队列
must be filled in, or else one of the fixed rate, the fixed delay and the box for no timing, and no two of them: Cron、固定频率、固定延迟和“不定时”须选且只选一项
only an XXL-JOB executor gives its log: 只有 XXL-JOB 执行器提供日志
the executor %q has the protocol %s, and its instances must register in that: 执行器 %q 使用 %s 协议，其实例须按该协议注册
"the instance %s did not give its log: %.200v": 实例 %s 未返回日志：%.200v
the key expired at %s: 密钥已于 %s 过期
the run has ended already: 本次执行已经结束
the run has had no call, so it has no log: 本次执行尚未发起调用，没有日志
the run has had no such call: 本次执行没有这次调用
the schedule %q runs this one after itself: 定时计划 %q 将它列为后续计划
the secret has been replaced %d times within a day: 一天内已更换密钥 %d 次
the webhook is disabled: 该 Webhook 已停用
there is no run %d: 执行记录 %d 不存在
this key is limited to other executors: 该密钥仅限用于其他执行器
this task has had no such call: 该任务没有这次调用
too much work of this kind is in hand, and nothing was done; try again: 同类操作过多，本次未执行；请重试
this link has been used, has expired or is incomplete: 此链接已使用、已过期或不完整
you have come in by a link, and have no password here: 你是通过链接进入的，这里没有密码
"this key may not make sign-in links: an admin must give it sign_in_links": 此密钥不能生成登录链接：需由管理员授予 sign_in_links
your role may not do this: 你的角色无权执行此操作
the %s role may not do this: "%s 角色无权执行此操作"
the form is over %d MiB: 表单超过了 %d MiB
the form could not be read; load the page again: 无法读取表单，请重新加载页面
the database is unavailable; try again: 数据库暂不可用，请重试
something went wrong, and is in the log: 出错了，详情已记入日志
there is no such page: 页面不存在
this form came from another site: 该表单来自其他网站
you cannot remove yourself: 不能移除自己
select from 1 to %d campaigns to move: 请选择 1 至 %d 个要调整的活动
nothing was moved, since something has changed; look at the new times, and confirm again: 情况有变，本次未作调整；请核对新的时间后再次确认
is wrong: 不正确
is not the same: 两次输入不一致
is required: 必填
must be UTF-8 text with no NUL character: 须为不含 NUL 字符的 UTF-8 文本
must have at most %d characters: 最多 %d 个字符
must be from %d to %d: 须在 %d 至 %d 之间
too many attempts have failed; try again in %d min: 失败次数过多，请 %d 分钟后再试
goes only with the merchant role: 仅商家角色可以填写
the key is unknown or has been revoked: 密钥无效或已吊销
there is no key %d: 密钥 %d 不存在
the name or the password is wrong: 用户名或密码错误
must have at least %d characters and at most %d bytes: 至少 %d 个字符，最多 %d 字节
is taken: 已被使用
there is no user %q: 用户 %q 不存在
there is no order %q: 订单 %q 不存在
there is no team %d: "%d 号团不存在"
there is no refund %d: 退款 %d 不存在
cannot retry a refund that is %s: 退款状态为“%s”，无法重新发起
cannot complete or fail a team that is %s: 拼团状态为“%s”，无法人工处理
there is no such task: 任务不存在
the task is running, and cannot be changed until the attempt is over: 任务正在执行，本次执行结束前无法修改
only a dead task can be retried or dismissed: 只能重试或忽略已耗尽重试次数的任务
there is no schedule %q: 定时计划 %q 不存在
must be an http or https URL: 须为 http 或 https 地址
must have a port of at most 65535: 端口号不能超过 65535
must be one of %v: 须为 %v 之一
there can be at most %d webhooks: 最多只能有 %d 个 Webhook
there is no webhook %d: Webhook %d 不存在
must have from 1 to %d items: 须有 1 至 %d 项
must be a campaign's id: 须为活动 ID
campaign %d is given twice: 活动 %d 重复出现
must be an IANA name, such as Asia/Shanghai: 须为 IANA 时区名，如 Asia/Shanghai
must be an ISO 4217 code in capitals, such as CNY: 须为大写的 ISO 4217 代码，如 CNY
is more than a minute in the past: 已过去一分钟以上
must be within ten years: 须在十年以内
must be in the future: 须晚于当前时间
must be after the start: 须晚于开始时间
is in the campaign twice: 在活动中重复出现
must not be above the list price: 不能高于原价
must be your own: 只能是你自己的商家
is %d, but the campaign has changed since, to version %d: 为 %d，但活动此后已更新到版本 %d
cannot change in a campaign that is %s: 活动%s，不能修改此项
cannot change: 不能修改
cannot go below the %d taken: 不能少于已占用的 %d 件
there is no campaign %d: 活动 %d 不存在
"%q is in campaign %d at the same time": "%q 在同一时段已参加活动 %d"
"%q is also in an everyday campaign, which gives way: while this campaign sells the SKU, that one takes no order for it, except to join a team": "%q 同时参加了日常活动：本活动销售该商品期间，日常活动只能参团，不能另行下单"
"%q is also in a platform sale, which comes first: while that sells the SKU, this campaign takes no order for it, except to join a team": "%q 同时参加了平台活动：平台活动销售该商品期间，本活动只能参团，不能另行下单"
"%q is in the campaign of row %d at the same time": "%q 在同一时段已参加第 %d 行的活动"
a campaign is not in a state that leads to %s: 活动当前状态不允许 %s
cannot %s a campaign that is %s: 活动%[2]s，无法%[1]s
cannot delete a campaign that has opened and is not final: 已开始且未结束的活动不能删除
cannot delete a campaign that has orders: 已有订单的活动不能删除
is required, as several campaigns have this name and window: 必填，因为有多个活动的名称和时间与此相同
"is empty, which could mean now or as in the row above: fill it in": 为空，无法确定是立即开始还是同上一行，请填写
differs from row %d, which is the same campaign: 与同一活动的第 %d 行不一致
must name an encoding, such as utf-8, gbk or windows-1252: 须为编码名称，如 utf-8、gbk 或 windows-1252
"the file is not %.40s text: choose its encoding, such as gbk, or upload it as xlsx": 文件不是 %.40s 文本：请选择其编码（如 GBK），或另存为 xlsx 后上传
a quote opens here and never closes: 此处的引号没有闭合
has the spreadsheet's error %.40s: 含有表格错误值 %.40s
must be a campaign's id, or empty for a new campaign: 须为活动 ID，新建活动请留空
"the file is larger than %d MB: split it": 文件超过 %d MB，请拆分
"the file is an old xls workbook, or has a password: save it as xlsx with none": 文件是旧版 xls 或设有密码：请另存为不带密码的 xlsx
"the body is a form: send the file itself, as curl --data-binary does": 内容是表单数据：请直接上传文件本身
"has no time of day, so it could mean the day's start or its end: write %s 00:00 or %s 24:00": "缺少时分，无法确定是当天开始还是结束：请写 %s 00:00 或 %s 24:00"
"has no offset, so it needs a time zone: choose a time_zone, or add a column of that name": 缺少时区：请选择时区，或添加“时区”列
is %s, which does not exist in %s, as the clocks skip it: "%s 在 %s 不存在，调整时钟时跳过了这一时刻"
"is %s, which happens twice in %s: add %s for the first time or %s for the second": "%s 在 %s 会出现两次：指第一次请加上 %s，指第二次请加上 %s"
must be an amount such as 9.90, not %.40q: 须为金额（如 9.90），不能是 %.40q
must be yes or no, not %.40q: 须为“是”或“否”，不能是 %.40q
"is %.40q, which could be a tick or a cross: write yes or no": 无法确定 %.40q 表示勾选还是否定：请填写“是”或“否”
"is required, since the tier has a price: to remove a tier, empty its prices too": 必填，因为此档填有价格：如要删除此档，请同时清空其价格
"could mean free or no leader's price: write 0 for free, or leave it empty": 无法确定是免单还是不设团长价：免单请填 0，不设请留空
"is 0, so a leader gets one unit free: for no leader's price, leave it empty, here and below": 为 0，团长将免费获得一件：如不设团长价，请将此处及下方各行留空
must be a whole number, not %.40q: 须为整数，不能是 %.40q
"is %q, which could have decimals or thousands: write it with no thousands separator, and not with three decimals": 无法确定 %q 中是小数点还是千位分隔符：请去掉千位分隔符，且不要写三位小数
has a separator out of place in %.40q: "%.40q 中的分隔符位置不对"
must have at most %d decimals, not %.40q: 最多 %d 位小数，不能是 %.40q
is too large: 数值过大
cannot be read in the unknown currency %.40q: 币种 %.40q 未知，无法读取金额
is marked %.40q, but the campaign's currency is %s: 标注为 %.40q，但活动币种是 %s
"has no clear time of day in %.40q: use the 24-hour clock, as in 21:30": "%.40q 中的时刻不明确：请用 24 小时制，如 21:30"
"is %.40q, in which any part could be the year: write the year first and in full, as in 2031-11-11": 无法确定 %.40q 中哪部分是年份：请把四位年份写在最前，如 2031-11-11
"is %.40q, which could have the day or the month first: write the year first, as in 2031-11-11": 无法确定 %.40q 中月和日的顺序：请把年份写在最前，如 2031-11-11
"must be a date and time such as 2031-11-11 09:30, not %.40q": "须为日期和时间（如 2031-11-11 09:30），不能是 %.40q"
is %.40q, a date that does not exist: 日期 %.40q 不存在
"no header row was found: the columns need names, such as name, sku, price, team_size, starts_at and ends_at": 未找到表头：各列须有名称，如活动名称、商品编码、拼团价、成团人数、开始时间和结束时间
a row may have at most %d filled cells: 每行最多 %d 个非空单元格
is also in column %s: 与 %s 列重复
"the sheet has more than %d rows: split it": 表格超过 %d 行，请拆分
"the sheet's cells hold more than %d MB of text: split it": 单元格文本总量超过 %d MB，请拆分
"is not a known column: correct its header, or start it with # to have it skipped": "无法识别此列：请更正表头，或在表头前加 # 以跳过"
"%.40q has no header above it; in CSV, a value that holds the separator needs quotes": "%.40q 上方没有表头；CSV 中含分隔符的值须加引号"
is missing from the header: 表头缺少此列
"was turned into a date by the spreadsheet: change the cell's format, and enter it again": 被表格软件转成了日期：请更改单元格格式后重新输入
"is %.40s, a number that the spreadsheet has rounded: format the column as text, and enter it again": "%.40s 已被表格软件舍入：请将该列设为文本格式后重新输入"
must be an ISO 4217 code, such as CNY: 须为 ISO 4217 代码，如 CNY
has %.40q in its header, which is not a time zone such as Asia/Shanghai: 表头中的 %.40q 不是时区名（如 Asia/Shanghai）
"the file is not a whole xlsx workbook: save it again as xlsx or CSV": 文件不是完整的 xlsx 工作簿：请重新保存为 xlsx 或 CSV
"the workbook holds too much besides its rows: copy them into a new one": 工作簿中数据行以外的内容过多：请把数据复制到新工作簿
"the workbook unpacks to more than %d MB: split it": 工作簿解压后超过 %d MB，请拆分
is not in the workbook: 不在工作簿中
is required, as both %.40q and %.40q hold campaigns: 必填，因为 %.40q 和 %.40q 都含有活动
"a worksheet holds at most %d rows: filter the export, or choose CSV": 一个工作表最多 %d 行：请先筛选，或导出 CSV
the task cannot run, as its webhook has been deleted; dismiss it: 该任务无法执行，因为它的 Webhook 已被删除；请忽略它
the task cannot run, as there is no executor %q; create it again, or dismiss the task: 该任务无法执行，因为执行器 %q 不存在；请重新创建执行器，或忽略该任务
another task with this key is waiting or running; retry this one once that has finished: 另一个相同任务键的任务正在等待或执行；请在它结束后再重试
"%d instances have registered already": 已有 %d 个实例注册
a built-in schedule can be paused, but not deleted: 内置计划可以暂停，但不能删除
a campaign that is over cannot be edited; copy it instead: 已结束的活动不能编辑，可以复制后新建
cannot go with %s: 不能与 %s 同时填写
goes only with cron: 仅在填写 Cron 表达式时可用
"has a formula with no saved result, %.40s: recalculate the file in a spreadsheet, and save it again": 公式 %.40s 没有保存计算结果：请用表格软件重新计算后保存
"has what could be a range of times or an offset: give the start and the end each a place of their own, or write UTC before an offset": 无法确定是时间段还是时区偏移：请分别填写开始和结束时间，或在偏移前加上 UTC
is %.40q, a merchant that has no campaign yet: 商家 %.40q 还没有任何活动
"is %.40s, the number by which a spreadsheet counts days: format the column as a date and time, and save it again": "%.40s 是表格软件的日期序列号：请将该列设为日期时间格式后重新保存"
is a hidden column, and is imported all the same: 此列已隐藏，但仍会导入
is after the last event of this webhook, so nothing would be sent: 晚于该 Webhook 的最后一个事件，不会推送任何内容
"is at 00:00, so nothing is sold on that day: write 24:00, here and below, if the day is meant to count": 结束于 00:00，当天不会售卖：如需包含当天，请将此处及下方各行写为 24:00
is in the list twice: 在列表中重复出现
is read as a time with its offset from UTC, and not as a range of times: 已按带时区偏移的时间读取，而不是时间段
is shown as %.40s, but holds %.40s, which is what counts: 显示为 %.40s，实际值为 %.40s，以实际值为准
is skipped, as a sheet cannot set it: 此列不能通过表格设置，已跳过
"is the template's example: write your own, or delete the row": 这是模板中的示例：请改为自己的内容，或删除此行
"is wrong: %v": 不正确：%v
"a cron expression needs a time zone": "Cron 表达式需要时区"
"the expression is %d bytes long, and the limit is %d": "表达式长 %d 字节，上限为 %d 字节"
"a macro stands alone, and is one of @hourly, @daily, @weekly, @monthly and @yearly": "宏须单独使用，且只能是 @hourly、@daily、@weekly、@monthly 或 @yearly"
"the expression needs 5 fields (minute hour day month weekday), 6 (with the second first) or 7 (with the year last), but has %d": "表达式须有 5 个字段（分 时 日 月 星期）、6 个字段（秒在最前）或 7 个字段（年在最后），现在有 %d 个"
"month %q has no such day, so the expression never fires": "月份 %q 没有这一天，永远不会触发"
"no date then matches day %q, month %q and weekday %q, so the expression never fires": "其间没有哪一天同时符合日期 %q、月份 %q 和星期 %q，永远不会触发"
"there are no calendars for the mark C to refer to; remove it": "不支持日历标记 C，请删除"
"L and W take no range or step, and W no list; write L, LW, L-n or L-nW with n up to 30, or nW with n from 1 to 31": "L 和 W 不能带范围或步长，W 也不能用于列表；请写 L、LW、L-n 或 L-nW（n 最大为 30），或 nW（n 为 1 到 31）"
"L and # take one weekday and no list, range or step, as in FRIL or FRI#3": "L 和 # 只能跟一个星期值，不能带列表、范围或步长，如 FRIL 或 FRI#3"
"the count after # must be from 1 to 5": "# 后的序号须为 1 到 5"
"only one of the day and weekday fields can be ?; write * in the other": "日期和星期字段只能有一个是 ?，另一个请写 *"
"the day and weekday fields cannot both be restricted; write ? in one of them": "日期和星期字段不能同时限定，请把其中一个写成 ?"
"weekday numbers mean different days in Spring (1 is Monday) and Quartz (1 is Sunday); name the days, as in MON-FRI, or write ? in the day field to number them as Quartz does": "星期数字在 Spring（1 是周一）和 Quartz（1 是周日）中含义不同；请写名称，如 MON-FRI，或把日期字段写成 ? 以按 Quartz 编号"
"the step after / must be from 1 to %d": "/ 后的步长须为 1 到 %d"
"the range runs backwards; write %d-%d": "范围写反了，请写 %d-%d"
"%q is not %v": "%q 不是 %v"
"%v %q: %v": "%v %q：%v"
"a number from %d to %d": "%d 到 %d 的数字"
"a number from 1 to 12 or a name from JAN to DEC": "1 到 12 的数字或 JAN 到 DEC 的名称"
"a number from 1 to 7 (Sunday is 1) or a name from SUN to SAT": "1 到 7 的数字（周日是 1）或 SUN 到 SAT 的名称"
"a number from 0 to 7 (Sunday is 0 or 7) or a name from SUN to SAT": "0 到 7 的数字（周日是 0 或 7）或 SUN 到 SAT 的名称"
"second field": "秒字段"
"minute field": "分钟字段"
"hour field": "小时字段"
"day field": "日期字段"
"month field": "月份字段"
"weekday field": "星期字段"
"year field": "年份字段"
"is wrong: its year field leaves no firing in the future": 不正确：按其年份字段，今后不会再触发
must be 1 or more: 不能小于 1
must be JSON: 须为 JSON
must be a remote executor that exists, or a built-in schedule's: 须为已有的远程执行器，或内置计划的执行器
must be a time in the years 1 to 9999: 须为公元 1 年至 9999 年之间的时间
must be from %s to %s: 须在 %s 至 %s 之间
must be nested at most %d deep: 最多嵌套 %d 层
must have at most %d bytes: 最多 %d 字节
must have at most %d items: 最多 %d 项
must have no colon, which marks the executors that are built in: 不能含冒号，冒号用于标记内置执行器
must not be below the price: 不能低于活动价
must not start with %q, which marks the runs of schedules: 不能以 %q 开头，该前缀用于定时计划的执行记录
must stay %q in a built-in schedule: 内置计划须保持为 %q
"not saved: it has gone meanwhile; save again to create it anew": 未保存：该项已不存在，再次保存将重新创建
"not saved: someone else has changed this meanwhile; the form now holds their changes too, so look it over and save again": 未保存：编辑期间他人已作修改，表单已合并双方的修改，请核对后再次保存
only a task that waits can be edited: 只能编辑待执行的任务
the executor %q is built in, and only remote ones and their tasks can be written: 执行器 %q 是内置的，只能修改远程执行器及其任务
"the row has values, but no name and no SKU: delete it if it holds totals or notes": 此行有数值，但没有活动名称和商品编码：如果是合计或备注，请删除
the row is hidden, and is imported all the same: 此行已隐藏，但仍会导入
the row is taken for the columns' units, and not for a SKU: 此行被视为各列的单位，不作为商品导入
the row is taken for totals, and skipped: 此行被视为合计，已跳过
the row is the template's example, and is skipped: 此行是模板中的示例，已跳过
the schedule %q uses this executor: 定时计划 %q 正在使用该执行器
the task has fired already, and is %s: 任务已经触发，状态为 %s
there are %d remote executors already: 已有 %d 个远程执行器
there is no delivery %d: 推送记录 %d 不存在
there is no remote executor %q: 远程执行器 %q 不存在
is shown with the sign of whatever country the file is opened in, such as $, but is read as %s: 显示的货币符号随打开文件的地区而变（如 $），此处按 %s 读取
"not saved: the task has fired meanwhile; to run it once more, make a new one": 未保存：任务已在编辑期间触发，如需再次执行请新建任务
nothing was moved, since none that can move is ticked: 未勾选任何可调整的活动，本次未作调整
must not be before the first day: 不能早于起始日期
must leave at most %d days: 所选范围最多 %d 天
cannot be 0 unless units are returned: 不退货时不能为 0
belongs to another refund: 已用于另一笔退款
cannot make an after-sale refund for an order that is %s: 订单状态为“%s”，无法发起售后退款
cannot change the amounts of an order that is %s: 订单状态为“%s”，无法修改金额
must be a JSON object, in braces: 必须是用花括号括起的 JSON 对象
a campaign in a platform sale starts only with its sale: 平台活动中的活动只能随平台活动一起开始
an original of this size can have at most %d copies at a time: 这么大的活动一次最多复制 %d 场
is not a filter that a merchant may use: 商家不能按此条件筛选
a merchant may not do this: 商家无权执行此操作
a sale that is over cannot be edited: 已结束的平台活动无法修改
cannot %s a sale that is %s: 平台活动%[2]s，无法%[1]s
cannot change, as it has come for some of the sale's campaigns: 已有活动到达此时间，无法再修改
cannot delete a sale that has campaigns: 已有活动报名，无法删除
cannot review a campaign that is over: 活动已结束，无法审核
comes before the first firing: 早于第一场的开始时间
has the key %.40q twice: 键 %.40q 重复
is %d, but the sale has changed since, to version %d: 为 %d，但平台活动已更新到版本 %d
is more than the %d firings that are left: 超过了剩余的 %d 次
is set by the platform sale: 由平台活动决定
is under a tenth of the list price: 低于原价的一折
"it has changed since you looked: look again, and tick it again": 你查看之后它又有改动，请重新查看并勾选
leaves too few units for one team, which needs %d: 不足以组成一个团，成团需要 %d 件
"cannot go so low: the quotas must leave the %d units that teams hold": 不能调得这么低：库存须留出各团已预留的 %d 件
must have at most %d tiers after the first: 第一档之外最多再设 %d 档
must have the same team sizes as the campaign's first SKU: 各档人数须与活动的第一个商品相同
cannot be given if one paid member is enough for virtual fill, since a leader would need nobody: 虚拟成团最少人数为 1 时不能设置，否则团长无需邀请任何人
must be larger than the %d of the tier before it: 须多于上一档的 %d 人
must not be above the price of the tier before it: 不能高于上一档的价格
"means nothing for the kind %s: leave it out": 不适用于 %s 类型，请留空
"must be at most %d%% of the list price in this platform sale: %s for a list price of %s": 在此平台活动中不得高于原价的 %d%%，即最高 %s（原价 %s）
must be in the future, or no merchant could enrol: 必须晚于当前时间，否则商家无法报名
"must be times of day, as in 10:00, 14:00, 20:30": "须为一天中的时刻，如 10:00, 14:00, 20:30"
must not be after the end: 不能晚于结束时间
must not be after the start: 不能晚于开始时间
names a sale that is over: 该平台活动已结束
names a sale whose enrolment has closed: 该平台活动的报名已截止
"names no platform sale: there is no %d": 平台活动 %d 不存在
"names no order: there is no %q": "订单 %q 不存在"
"names %q a second time": "%q 重复出现"
"names %q, which is confirmed and can only be returned": "订单 %q 已确认，只能售后退款"
"these orders have already been cancelled": "这些订单已经取消"
"that SKU has already been stopped": "该商品已经停售"
"is only for ops": "仅限运营使用"
"cannot be set, and the SKU would sell all the same: leave it empty, or delete the row": "不能设置，该商品仍会照常销售：请留空，或删除该行"
"cannot stop a SKU of a campaign that is over": "活动已结束，无法停售商品"
"only ops can stop a SKU of a campaign that needs review": "需要审核的活动，只有运营可以停售商品"
"is not in campaign %d": "不在活动 %d 中"
"has been stopped, and never sells again in this campaign": "已停售，在本活动中不再销售"
"must keep %q, which has been stopped": "不能移除已停售的商品 %q"
"has no limit, so there is no quota to add to": "不限量，无需增加库存"
"already has the highest quota that is allowed": "库存已达上限"
"cannot be set: only stop-goods stops a SKU, and nothing undoes that": "不能设置：只能通过 stop-goods 停售商品，且停售无法撤销"
"a campaign whose SKUs have all been stopped cannot be repeated": "所有商品都已停售的活动不能重复"
nothing was changed, because of what is listed below: 因下列问题，未做任何改动
nothing was made, since something has changed; look at the copies, and confirm again: 情况有变，未创建任何场次。请核对后再次确认
or until is required, and not both: 次数与截止时间须且只能填写一项
"starting now changes the times that were approved: edit the start, and wait for the review": 立即开始会改变已审核的时间，请修改开始时间并等待审核
the campaign is not approved: 活动尚未通过审核
the campaign's platform sale is paused: 所属平台活动已暂停
there is no platform sale %d: 平台活动 %d 不存在
tick the campaigns to decide on: 请勾选要审核的活动
would make more than %d copies: 会产生超过 %d 场
"not refunded: someone else has refunded this order meanwhile; if more is owed, tick the box and send the form again": 未退款：其他人刚刚为此订单发起了退款。如仍需退款，请勾选确认后再次提交
nothing was moved, since someone else has moved these times meanwhile; to move them further, tick the box and confirm again: 未作调整：其他人刚刚调整过这些时间。如需继续调整，请勾选后再次确认
nothing was changed, since another hold has started meanwhile; look at it, and send the form again if that is still meant: 未作修改：其间已有新的暂缓生效。请先查看，如仍需操作请再次提交
that reversal has been reported already: 这次退回已登记过
only a refund that has paid money back can be reversed: 只有已成功退回款项的退款才能登记为被退回
"cannot be given beside a tick for no limit: remove one of the two": 不能同时填写数量并勾选“不限”，请二选一
must be within a day: 须在一天之内
"cannot be set, since only orders take units: leave it out, and give the units that are left as the quota": 不能设置，只有订单会占用库存：请去掉此项，并把剩余数量填为库存
"cannot be true beside a quota: give one of the two": 不能与库存同时给出，请二选一
cannot change the amounts of an order whose time to pay has passed: 订单已过支付时限，不能再修改金额
"could mean no limit or no stock: write unlimited or a number of units, or in an edit leave it empty to keep the quota": 无法确定是不限量还是无库存：请填写 unlimited 或具体数量，修改活动时如要保持原库存请留空
"cannot be set, and the new campaign would sell all the same: leave it empty, or delete the row": 不能设置，新活动仍会照常销售：请留空或删除此行
"%.40q has no row, so it is removed from the campaign": "%.40q 没有对应的行，将从活动中移除"
"is empty, so %.40q sells with no limit: write unlimited if that is meant": "为空，%.40q 将不限量销售：如确实如此，请填写 unlimited"
"is not the campaign's, and a sheet cannot set it: leave it empty": 与活动当前的值不符，且不能通过表格设置：请留空
ops have paused the campaign, so only ops can resume it: 活动已被运营暂停，只有运营可以恢复
was lowered by ops, so only ops can raise it: 已被运营调低，只有运营可以调高
"is as ops approved it: once the campaign has opened, its merchant can only raise a quota or end it sooner, and ops can change the rest": 已经运营审核：活动开始后，商家只能增加库存或提前结束，其余内容须由运营修改
"is required, since the original may have %s only by default: name the zone of the cron's hours, such as Asia/Shanghai": "必填，原活动的时区 %s 可能只是默认值：请指定场次时间所在的时区，如 Asia/Shanghai"
"must not be 0. To stop selling a SKU, use stop-goods, or \"Stop\" on the campaign's page. Before the start, you can also leave the SKU out. To sell with no limit, send \"unlimited\": true, tick \"No limit\" in the form, or write unlimited in a sheet": 不能为 0。要停售某个商品，请在活动页面点击“停售”，或调用 stop-goods。活动开始前也可以直接移除该商品。要不限量销售，请在表单中勾选“不限”（新商品留空即可），或在表格中填写 unlimited
cannot complete a team that has no paid member: 该团没有已支付的成员，无法人工成团
"is nearly the same as in row %d, so the rows could be one campaign or two: make it the same, or give each campaign its own name": "与第 %d 行几乎相同，无法确定是一个活动还是两个：请改为完全一致，或给每个活动起不同的名称"
"the row has only the text %.40q: delete it if it is a note, or fill in its other columns": "此行只有文字 %.40q：如果是备注请删除，否则请填写其他列"
"the row comes after the fence that closes the pasted table: delete the row, or the fence": "此行位于所粘贴表格的代码块结束标记之后：请删除此行或该标记"
"the whole header is in one cell: split the text into columns, or in CSV remove the quotes around the lines": "整个表头都在一个单元格中：请先分列；如果是 CSV，请去掉整行两端的引号"
"the text has a NUL character, which cannot be stored: remove it": "文本含有无法保存的 NUL 字符：请将其删除"
"is earlier, so some teams will have less time to fill, and any that fails is refunded (unfinished teams: %d, paid orders: %d, money paid: %s %s, unpaid orders: %d)": "已提前，部分团的成团时间将缩短，未能成团的将退款（未完成的团 %d 个，已支付订单 %d 个，已支付金额 %s %s，未支付订单 %d 个）"
"is also that of campaign %d, which runs at the same time: if the sheet has been imported before, this row makes a second copy": "与同期的活动 %d 同名：如果此表格已导入过，此行会再创建一个重复的活动"
"%.40q has no row, but cannot be removed from a campaign that has opened: put its row back, and stop the SKU if it should not sell": "%.40q 没有对应的行，但活动开始后不能移除商品：请恢复该行；如不再销售，请将其停售"
"is marked %.40q at the top of its column, but the campaign's currency is %s": "此列的表头标注为 %.40q，但活动币种是 %s"
