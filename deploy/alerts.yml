# Prometheus rules for nodes that are scraped as the job "pintuan".
#
# Some gauges are read from the database, so every node reports the same value. The rules take their max, not their sum.
# A node leaves such a gauge out while it cannot read the database. The rules use last_over_time,
# so that a short outage neither ends an alert nor restarts its "for" period.
groups:
  - name: pintuan
    rules:
      # If service discovery drops a node, the node has no "up" series, so PintuanNodeCannotSell cannot fire for it.
      - alert: PintuanNoNodes
        expr: absent(up{job="pintuan"} == 1) and absent(pintuan_database_up)
        for: 1m
        labels: {severity: page}
        annotations:
          summary: No node can be scraped. Either all are gone and nothing sells, or they refuse the key of Prometheus.

      - alert: PintuanNodeCannotSell
        expr: up{job="pintuan"} == 0 or pintuan_database_up == 0
        for: 1m
        labels: {severity: page}
        annotations:
          summary: "{{ $labels.instance }} is down, cannot write to its database, or refuses the key of Prometheus. Look at its log."

      - alert: PintuanCampaignsLate
        expr: max(pintuan_task_oldest_overdue_seconds{executor=~"promotion.(open|close)"}) > 10
        for: 1m
        labels: {severity: page}
        annotations:
          summary: A campaign is not opening or closing. Look for a long transaction, and at the task's error.

      # The second condition keeps a single failure on a quiet night from paging anyone.
      - alert: PintuanRequestsFailing
        expr: |
          sum(rate(pintuan_http_requests_total{status=~"5..", route!~"GET /(healthz|readyz|metrics)"}[5m]))
            / sum(rate(pintuan_http_requests_total{route!~"GET /(healthz|readyz|metrics)"}[5m])) > 0.02
          and sum(increase(pintuan_http_requests_total{status=~"5..", route!~"GET /(healthz|readyz|metrics)"}[5m])) > 5
        for: 5m
        labels: {severity: page}
        annotations:
          summary: Over 2% of requests fail. The log has the cause of each, by request_id.

      - alert: PintuanCheckoutsSlow
        expr: histogram_quantile(0.99, sum by (le) (rate(pintuan_http_request_duration_seconds_bucket{route="POST /api/v1/orders"}[5m]))) > 1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Over 1% of checkouts take more than a second. Look at the database's load and locks.

      - alert: PintuanPaymentsRefused
        expr: |
          sum(rate(pintuan_payments_total{outcome!="accepted"}[30m])) / sum(rate(pintuan_payments_total[30m])) > 0.1
          and sum(increase(pintuan_payments_total{outcome!="accepted"}[30m])) > 10
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: Over 10% of payments are not accepted. The shop may be sending them late, or with wrong amounts.

      - alert: PintuanRefundsStuck
        expr: max by (state) (last_over_time(pintuan_refunds_stuck[5m])) > 0
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: "Buyers are owed money: refunds are {{ $labels.state }}. Look at the console's Refunds."

      - alert: PintuanDeadlinesHeld
        expr: max(last_over_time(pintuan_deadline_hold[5m])) > 0
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: Deadlines have been held for over an hour, so unpaid orders keep their stock and teams do not expire. End the hold once payment notices arrive again.

      - alert: PintuanWebhookDown
        expr: max(last_over_time(pintuan_webhooks_failing[5m])) > 0
        labels: {severity: warning}
        annotations:
          summary: A webhook has failed at some or all types of event for over a minute, and has not recovered. If it is the shop's, orders may not ship. Look at the console's Webhooks.

      # Later retries come hours apart, and the first condition sees no failures between them. The second condition
      # keeps the alert firing meanwhile. It also catches a single event that the receiver always refuses.
      # The third catches a receiver that accepts every event, but too slowly to keep up.
      - alert: PintuanWebhooksFailing
        expr: |
          sum(rate(pintuan_webhook_attempts_total{status!="succeeded"}[10m])) / sum(rate(pintuan_webhook_attempts_total[10m])) > 0.25
          or max(last_over_time(pintuan_task_oldest_overdue_seconds{executor=~"webhook:.*"}[5m])) > 300
          or max(last_over_time(pintuan_webhook_lag_seconds[5m])) > 300
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: Over 25% of calls to webhooks fail, or a delivery has waited for 20 minutes. Each delivery has its error. If none has one, the receiver is too slow.

      - alert: PintuanWebhookDisabled
        expr: max(last_over_time(pintuan_webhooks_disabled[5m])) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: A webhook is disabled, by someone or by a reply of 410. Enable or delete it.

      - alert: PintuanTasksDead
        expr: max by (executor) (last_over_time(pintuan_tasks_dead[5m])) > 0
        labels: {severity: warning}
        annotations:
          summary: "Tasks of {{ $labels.executor }} have failed for good. Mend the receiver, and retry or dismiss them."

      - alert: PintuanBrokerDown
        expr: pintuan_timer_up == 0 or pintuan_markers_up == 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} cannot use a broker. Its log has the cause."

      - alert: PintuanTimerLosesWakeups
        expr: sum(rate(pintuan_task_runs_total{woken_by="sweep"}[10m])) / sum(rate(pintuan_task_runs_total[10m])) > 0.1
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: The sweep runs over 10% of tasks. Two installations may share a namespace, or the nodes cannot keep up.

      # increase() misses the repairs that a new node made before its first scrape. The second condition catches those.
      - alert: PintuanReconcilerRepaired
        expr: |
          increase(pintuan_reconciler_repairs_total[1h]) > 0
          or (pintuan_reconciler_repairs_total > 0 unless last_over_time(pintuan_reconciler_repairs_total[1h] offset 1h))
        labels: {severity: warning}
        annotations:
          summary: Something had lost its task, as when someone changes the database by hand. Run pintuan check.
