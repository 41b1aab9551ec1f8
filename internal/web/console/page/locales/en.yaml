# The words for codes, and the texts that have a plural. Any other English text is its own id, and needs no line here.
all: All

nav.sales: Sales
nav.live: Live
nav.campaigns: Campaigns
nav.calendar: Calendar
nav.import: Import
nav.ops: Operations
nav.health: Health
nav.tasks: Tasks
nav.schedules: Schedules
nav.executors: Executors
nav.admin: Administration
nav.keys: API keys
nav.users: Users
nav.webhooks: Webhooks
nav.orders: Orders
nav.refunds: Refunds
nav.payments: Payments
nav.ledger: Ledger
nav.statements: Statements
nav.platform-sales: Platform sales
nav.review: Review
nav.erase-buyer: Erase a buyer
nav.audit-log: Audit log
nav.deadline-hold: Deadline hold

alert.campaigns: Missed in the last week
alert.tasks: Dead tasks
alert.refunds: Failed refunds
alert.overdue: Refunds pending for over a day
alert.webhooks: Failing webhooks
alert.review: Waiting for review
alert.schedules: Failing schedules

attention.refunds_failed: Failed refunds
attention.refunds_overdue: Refunds pending over a day
attention.failing_webhooks: Failing webhooks
attention.dead_tasks: Dead tasks
attention.failing_schedules: Failing schedules
attention.missed: Campaigns that never opened
attention.awaiting_review: Waiting for review

cause.sold_out: Sold out
cause.join_only: No stock for a new team
cause.limit_exceeded: Over a limit
cause.team_full: The team is full
cause.team_not_joinable: The team cannot be joined
cause.already_in_team: Already in the team
cause.not_new_buyer: Not a new buyer
cause.not_started: Not started
cause.ended: Ended
cause.paused: Paused
cause.stopped: The SKU is stopped
cause.not_approved: Not approved
cause.outranked: A platform sale comes first
cause.not_for_sale: Nothing for sale
cause.order_no_taken: The order number is taken
cause.not_found: No such campaign
cause.invalid: Invalid input

role.admin: Admin
role.ops: Ops
role.merchant: Merchant
role.shop: Shop backend
role.viewer: Viewer

tab.overview: Overview
tab.teams: Teams
tab.orders: Orders
tab.refunds: Refunds
tab.payments: Payments

phase.scheduled: Scheduled
phase.selling: Selling
phase.paused: Paused
phase.closing: Closing
phase.unfinished: Unfinished
phase.final: Finished
phase.ended: Ended
phase.terminated: Terminated
phase.missed: Missed
phase.held: Held shut
phase.not_approved: Not approved

kind.group_buy: Group-buy
kind.flash_sale: Flash sale
kind.custom: Custom

review.APPROVED: Approved
review.PENDING: Awaiting review
review.REJECTED: Rejected

sales.enrolling: Open to enrolment
sales.unfinished: Unfinished

action.start: Start now
action.pause: Pause
action.resume: Resume
action.terminate: Terminate
action.delete: Delete

ask.start: Start this campaign now?
ask.pause: Pause this campaign?
ask.resume: Resume this campaign?
ask.terminate: Terminate this campaign?
ask.delete: Delete this campaign?
ask.sale.pause: Pause this whole sale?
ask.sale.resume: Resume this sale?
ask.sale.terminate: Terminate this whole sale?
ask.sale.delete: Delete this sale?

effect.start: Its start moves to now, and buyers can order at once. Its end stays.
effect.pause: New orders are refused. Unpaid orders can still be paid. Paid orders wait for their teams, whose deadlines keep running.
effect.resume: Buyers can order again, until its end.
effect.terminate: It ends for good, so new orders are refused. Unpaid orders are cancelled. The paid orders of unfinished teams are refunded.
effect.delete: It is removed for good. Its events stay in the feed.
effect.stop: New orders for the SKU are refused. Unpaid orders can still be paid. Paid orders go on, unless their team can no longer fill.
effect.stop.cancel: New orders for the SKU are refused. Its unpaid orders are cancelled. Its paid orders are refunded, unless they are confirmed.
effect.reject: New orders are refused. Unpaid orders are cancelled. Paid orders are refunded when their teams expire, unless the campaign is approved and resumed first.
effect.hold: New orders are taken as usual. Unpaid orders do not time out. Paid orders wait, since no team is decided by its deadline.
effect.cancel: Unpaid orders are cancelled, and paid orders are refunded. If any order is unknown or confirmed, none is cancelled.
effect.sale.pause: None of its campaigns takes new orders, not even one whose start comes meanwhile. Unpaid orders can still be paid. Paid orders wait for their teams, whose deadlines keep running.
effect.sale.resume: Its campaigns sell again, but for any that were paused or rejected by themselves.
effect.sale.terminate: All its campaigns end for good, so new orders are refused. Unpaid orders are cancelled. The paid orders of unfinished teams are refunded.
effect.sale.delete: It is removed for good. Its events stay in the feed.

done.created: The campaign has been created.
done.saved: Saved.
done.start: The campaign has started.
done.pause: Paused.
done.resume: Resumed.
done.terminate: The campaign has been terminated.
done.delete: Deleted.
done.complete: The team has succeeded.
done.fail: The team has failed, and its refunds have been requested.
done.requested: The refund has been requested again.
done.retried: The task has been given another try.
done.dismissed: The task has been dismissed.
done.run: A run has been requested.
done.revoked: The key has been revoked.
done.removed: The user has been removed.
done.replay: The replay has been started.
done.password: Your password has changed. Sign in with the new one.
done.unchanged: Nothing was changed, so nothing was saved.
done.cancelled: The task has been cancelled.
done.resent: The event has been queued to be sent again.
done.returned: The refund has been recorded.
done.submitted: Saved. It now waits for review.
done.sale.pause: The sale has been paused.
done.sale.resume: The sale has been resumed.
done.sale.terminate: The sale has been terminated.
done.killed: The run has been killed.
done.tested: A test is on its way. Its outcome shows below.
done.held: The deadlines are on hold.
done.released: The hold has ended.
done.reversed: The reversal has been recorded, and the refund is owed again.

team.PENDING: Awaiting the leader
team.FORMING: Forming
team.SUCCEEDED: Succeeded
team.FAILED: Failed
team.CANCELLED: Cancelled

order.UNPAID: Unpaid
order.PAID: Paid
order.CONFIRMED: Confirmed
order.CANCELLED: Cancelled

refund.PENDING: Pending
refund.SUCCEEDED: Refunded
refund.FAILED: Failed
refund.OWED: Still owed
refund.OVERDUE: Pending over a day

reason.timeout: Not paid in time
reason.requested: On request
reason.team_failed: The team failed
reason.team_closed: The team closed without it
reason.terminated: The campaign or the SKU was stopped
reason.late_payment: Late payment
reason.duplicate_payment: Second payment
reason.wrong_amount: Wrong amount
reason.after_sale: After the sale

money.received: Received
money.held: Held
money.earned: Earned
money.refund_pending: Refund pending
money.refund_failed: Refund failed
money.refunded: Refunded

statement.orders: Orders
statement.sales: Sales
statement.subsidy: Subsidy
statement.returns: Returns
statement.subsidy_returned: Subsidy returned
statement.payable: Payable
entry.sale: Sale
entry.return: Return

outcome.accepted: Accepted
outcome.refund_requested: Not accepted, and to be refunded
outcome.not_accepted: Not accepted

event.promotion.created: Created
event.promotion.updated: Edited
event.promotion.opened: Opened
event.promotion.paused: Paused
event.promotion.resumed: Resumed
event.promotion.closed: Closed
event.promotion.deleted: Deleted
event.goods.sold_out: Sold out
event.team.forming: Team opened
event.team.succeeded: Team succeeded
event.team.failed: Team failed
event.team.cancelled: Team cancelled
event.order.placed: Order placed
event.order.paid: Order paid
event.order.confirmed: Order confirmed
event.order.cancelled: Order cancelled
event.refund.requested: Refund requested
event.refund.succeeded: Refunded
event.buyer.erased: Buyer erased
event.refund.failed: Refund failed
event.task.dead: A task gave up
event.order.updated: Amounts changed
event.promotion.approved: Approved
event.promotion.rejected: Rejected
event.promotion.announced: Announced
event.promotion.starting: Reminder of the start
event.promotion.ending: Reminder of the end
event.goods.stopped: SKU stopped
event.team.expiring: Reminder of the expiry
event.platform_sale.created: Created
event.platform_sale.updated: Edited
event.platform_sale.paused: Paused
event.platform_sale.resumed: Resumed
event.platform_sale.terminated: Terminated
event.platform_sale.deleted: Deleted
event.schedule.failing: A schedule began to fail
event.schedule.recovered: A schedule recovered
event.deadline_hold.started: Deadlines held
event.deadline_hold.ended: Deadline hold ended
event.webhook.failing: Webhook failing
event.webhook.recovered: Webhook recovered

job.promotion.open: Opening
job.promotion.close: Closing
job.promotion.settle: Settlement

task.SCHEDULED: Scheduled
task.RUNNING: Running
task.DONE: Done
task.CANCELLED: Cancelled
task.DEAD: Dead

view.upcoming: Upcoming
view.overdue: Overdue
view.running: Running
view.dead: Dead
view.done: Done

run.QUEUED: Queued
run.RUNNING: Running
run.SUCCEEDED: Succeeded
run.FAILED: Failed
run.CANCELLED: Cancelled
run.SKIPPED: Skipped

skip.misfire: Its time was missed
skip.overlap: The last run was still going
misfire.fire_once: Fire once
misfire.skip: Skip what was missed
overlap.skip: Skip the next
overlap.queue: Queue one
overlap.allow: Run beside it
overlap.replace: Stop it, and run the next
routing.round_robin: Round robin
routing.broadcast: Broadcast
routing.default: The executor's
routing.first: First
routing.last: Last
routing.random: Random
routing.failover: The first that is alive
routing.busyover: The first that is idle
routing.consistent_hash: Consistent hash
audit.created: Created
audit.updated: Changed
audit.erased: Erased
audit.deleted: Deleted
audit.rotated: New secret or password
audit.ran: Run by hand
audit.killed: Run killed
audit.signed_in: Signed in
audit.failed: Refused
subject.sign_in_link: Sign-in link
subject.sign_in: Sign-in
subject.failed_sign_in: Failed sign-in
subject.key: API key
subject.user: User
subject.buyer: Buyer
subject.webhook: Webhook
subject.executor: Executor
subject.schedule: Schedule
language.en: English
language.zh: 中文
format.standard: Standard (signed events)
format.dingtalk: DingTalk
format.wecom: WeCom
format.feishu: Feishu
format.slack: Slack
call.RUNNING: Running
call.STOPPING: Stopping
call.SUCCEEDED: Succeeded
call.FAILED: Failed
call.CANCELLED: Cancelled
call.INTERRUPTED: Interrupted
completion.reply: In the reply
completion.callback: By callback
protocol.standard: Standard
protocol.xxl-job: XXL-JOB

delivery.PENDING: Pending
delivery.RETRYING: Retrying
delivery.SUCCEEDED: Delivered
delivery.FAILED: Failed

stage.reading: Reading the file…
stage.checking: Checking the rows…
stage.saving: Applying the rules…
import.new: New
import.changed: Changed
import.unchanged: Unchanged
encoding.utf-8: UTF-8
encoding.gb18030: Simplified Chinese (GBK)
encoding.big5: Traditional Chinese (Big5)
encoding.shift_jis: Japanese (Shift JIS)
encoding.windows-1252: Western (Windows-1252)

unit.days: days
unit.hours: hours
unit.minutes: minutes
unit.seconds: seconds
short.days: "d"
short.hours: "h"
short.minutes: min
short.seconds: "s"

weekday.Monday: Mon
weekday.Tuesday: Tue
weekday.Wednesday: Wed
weekday.Thursday: Thu
weekday.Friday: Fri
weekday.Saturday: Sat
weekday.Sunday: Sun
span.day: Day
span.week: Week
span.month: Four weeks

times.both: Start and end
times.starts: Start only
times.ends: End only
direction.later: Later
direction.earlier: Earlier

field.at_from: From the time
field.at_to: Before the time
field.buyer_id: Buyer
field.identity: Identity
field.identities: Identities
field.by: By
field.choice: Which should stay
field.concurrency: At once, per node
field.cron: Cron
field.current_password: Current password
field.day: First day
field.direction: Direction
field.encoding: Encoding of a CSV file
field.events: Events
field.executor: Executor
field.file: File
field.fixed_delay_seconds: Fixed delay
field.fixed_rate_seconds: Fixed rate
field.from: From
field.goods: Goods
field.key: Key
field.limit: Rows
field.list_price: List price
field.max_attempts: Attempts
field.misfire: After downtime
field.order_no: Order number
field.order_nos: Order numbers
field.overlap: While a run is going
field.params: Parameters
field.password: Password
field.password_again: Password, again
field.q: Name, title, SKU or id
field.reason: Reason
field.role: Role
field.routing: Routing
field.run_at: Time to run
field.since: Events since
field.sku: SKU
field.units: Units to add
field.team_id: Team
field.timeout_seconds: Timeout
field.times: Move
field.to: To
field.url: URL
field.urls: Instances
field.user: User name
field.version: Version
field.worksheet: Worksheet
field.amount: Amount
field.shipping_amount: Shipping
field.discount_amount: Discount
field.platform_discount_amount: Platform's subsidy
field.subsidy: Subsidy to return
field.quantity: Units returned
field.payment_id: Payment
field.promotion_id: Campaign id
field.received_from: Received from
field.received_to: Received to
field.paid_from: Paid at the provider from
field.paid_to: Paid at the provider to
field.finished_from: Finished from
field.finished_to: Finished to
field.refund_no: Refund number
field.review: Review
field.series_id: Series
field.enrol_until: Enrolment closes
field.max_price_percent: Highest price
field.clock_times: Times of day
field.completion: Result
field.until: Last day
field.decision: Decision
field.executors: Only these executors
field.expires_at: Expires at
field.format: Format
field.handler: Handler
field.language: Language
field.manual: "No timing: only by hand, or after another"
field.protocol: Protocol
field.rate_limit: Requests a second
field.sign_in_links: May make sign-in links
field.secret: The bot's secret
field.then: Then run
field.hold_until: Until
field.detail: What the provider said

# The fields of a campaign. Each has a label. It may also have a hint, and the words for having no value.
field.merchant_id: Merchant
field.kind: Kind
field.platform_sale_id: Platform sale
field.name: Name
field.title: Title
hint.title: What buyers see, if that differs.
field.description: Description
field.starts_at: Start
hint.starts_at: Leave it blank to start now.
field.ends_at: End
hint.ends_at: Nothing is sold from then on.
field.time_zone: Time zone
hint.time_zone: The times are in this zone.
field.announce_at: Announcement
hint.announce_at: From then, the storefront may show the coming price.
none.announce_at: Never
field.remind_seconds: Reminder
hint.remind_seconds: This long before the start, and before the end.
none.remind_seconds: Never
field.team_size: Team size
field.team_ttl_seconds: Time to fill a team
hint.team_ttl_seconds: From the leader's payment. With a blank or 0, a team has until the end, and holds its units for as long.
none.team_ttl_seconds: Until the end
field.team_remind_seconds: Team reminder
hint.team_remind_seconds: This long before a forming team expires.
none.team_remind_seconds: Never
field.pay_timeout_seconds: Time to pay
field.pay_grace_seconds: Grace for payment notices
hint.pay_grace_seconds: How long an overdue order waits to hear of a payment that was made in time. Leave it blank for a fifth of the time to pay, up to a minute.
field.virtual_fill_min: Virtual fill from
hint.virtual_fill_min: With this many paid, a team succeeds at its deadline.
none.virtual_fill_min: Never
field.new_buyers_only: Who can join a team
hint.new_buyers_only: Anyone can open one. The shop says who is new.
choice.new_buyers_only.no: Anyone
choice.new_buyers_only.yes: New buyers only
field.tiers: Tiers
field.limit_per_order: Units per order
none.limit_per_order: No limit
field.limit_per_buyer: Units per buyer
none.limit_per_buyer: No limit
field.currency: Currency
field.metadata: Metadata
hint.metadata: A JSON object, which the shop gets with every event.
field.goods.sku: SKU
field.goods.name: Name of the goods
field.goods.price: Price
field.goods.list_price: List price
none.goods.list_price: Same
field.goods.leader_price: Leader's price
none.goods.leader_price: None
field.goods.tiers: Tiers
none.goods.tiers.leader_price: None
field.goods.quota: Quota
none.goods.quota: No limit

word.start: start
word.pause: pause
word.resume: resume
word.terminate: terminate
word.scheduled: scheduled
word.selling: selling
word.paused: paused
word.over: over
word.pending: pending
word.forming: forming
word.succeeded: succeeded
word.failed: failed
word.cancelled: cancelled
word.paid: paid
word.unpaid: unpaid
word.confirmed: confirmed
word.ended: ended
word.terminated: terminated

"%d calls":
  one: "%d call"
  other: "%d calls"
"%d failed attempts":
  one: "%d failed attempt"
  other: "%d failed attempts"
"%d campaigns cannot move, and are listed first.":
  one: "%d campaign cannot move, and is listed first."
  other: "%d campaigns cannot move, and are listed first."
"%d things are allowed, but may be slips":
  one: "%d thing is allowed, but may be a slip"
  other: "%d things are allowed, but may be slips"
"Send %d events again?":
  one: "Send %d event again?"
  other: "Send %d events again?"
"The times of %d campaigns have been moved.":
  one: "The times of %d campaign have been moved."
  other: "The times of %d campaigns have been moved."
"The times of %d campaigns have been moved. Not moved: %s":
  one: "The times of %d campaign have been moved. Not moved: %s"
  other: "The times of %d campaigns have been moved. Not moved: %s"
"%d campaigns have been approved.":
  one: "%d campaign has been approved."
  other: "%d campaigns have been approved."
"%d campaigns have been rejected.":
  one: "%d campaign has been rejected."
  other: "%d campaigns have been rejected."
"%d orders have been cancelled.":
  one: "%d order has been cancelled."
  other: "%d orders have been cancelled."
"%d orders are being cancelled, and %s has been stopped.":
  one: "%d order is being cancelled, and %s has been stopped."
  other: "%d orders are being cancelled, and %s has been stopped."
"%d copies have been made.":
  one: "%d copy has been made."
  other: "%d copies have been made."
"This would make %d copies. Nothing has been saved yet.":
  one: "This would make %d copy. Nothing has been saved yet."
  other: "This would make %d copies. Nothing has been saved yet."
"%d starts are skipped, since the series has them already.":
  one: "%d start is skipped, since the series has it already."
  other: "%d starts are skipped, since the series has them already."
