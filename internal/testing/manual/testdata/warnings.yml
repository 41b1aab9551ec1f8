rule_files: [../../../../deploy/alerts.yml]
tests:
  - name: a webhook warns for as long as it fails, although its retries grow rare
    interval: 1m
    input_series:
      - {series: 'pintuan_webhook_attempts_total{status="retrying"}', values: 0+1x10 10x110 11x100}
      - {series: 'pintuan_webhooks_failing', values: 0 1x180 0x40}
      - {series: 'pintuan_task_oldest_overdue_seconds{executor="webhook:1"}', values: 0+60x181 0x40}
    promql_expr_test:
      - expr: &firing count by (alertname) (ALERTS{alertstate="firing", severity="warning"})
        eval_time: 2m
        exp_samples: [{labels: '{alertname="PintuanWebhookDown"}', value: 1}]
      - expr: sum by (alertname) (count_over_time(ALERTS{alertstate="firing", severity="warning"}[149m30s]))
        eval_time: 3h
        exp_samples:
          - {labels: '{alertname="PintuanWebhookDown"}', value: 150}
          - {labels: '{alertname="PintuanWebhooksFailing"}', value: 150}
      - {expr: *firing, eval_time: 183m, exp_samples: []}

  - name: one event that is always refused warns, although all others arrive
    interval: 1m
    input_series:
      - {series: 'pintuan_webhook_attempts_total{status="succeeded"}', values: 0+100x30}
      - {series: 'pintuan_task_oldest_overdue_seconds{executor="webhook:1"}', values: 0+60x30}
    promql_expr_test:
      - {expr: *firing, eval_time: 15m, exp_samples: []}
      - {expr: *firing, eval_time: 25m, exp_samples: [{labels: '{alertname="PintuanWebhooksFailing"}', value: 1}]}

  - name: a receiver that accepts every event warns if it stays behind
    interval: 1m
    input_series:
      - {series: 'pintuan_webhook_attempts_total{status="succeeded"}', values: 0+100x30}
      - {series: 'pintuan_webhook_lag_seconds', values: 0+60x30}
    promql_expr_test:
      - {expr: *firing, eval_time: 15m, exp_samples: []}
      - {expr: *firing, eval_time: 25m, exp_samples: [{labels: '{alertname="PintuanWebhooksFailing"}', value: 1}]}

  - name: a hold warns after an hour, until it ends
    interval: 1m
    input_series:
      - {series: 'pintuan_deadline_hold', values: 1x90 0x10}
    promql_expr_test:
      - {expr: *firing, eval_time: 59m, exp_samples: []}
      - {expr: *firing, eval_time: 61m, exp_samples: [{labels: '{alertname="PintuanDeadlinesHeld"}', value: 1}]}
      - {expr: *firing, eval_time: 92m, exp_samples: []}

  - name: a short outage of the database ends no warning
    interval: 1m
    input_series:
      - {series: 'pintuan_deadline_hold', values: &gap 1x70 stale _ _ 1x10}
      - {series: 'pintuan_refunds_stuck{state="failed"}', values: *gap}
      - {series: 'pintuan_webhooks_failing', values: *gap}
      - {series: 'pintuan_webhooks_disabled', values: *gap}
      - {series: 'pintuan_tasks_dead{executor="mail"}', values: *gap}
    promql_expr_test:
      - {expr: &count 'count(ALERTS{alertstate="firing", severity="warning"})', eval_time: 73m, exp_samples: &five [{labels: '{}', value: 5}]}
      - {expr: *count, eval_time: 75m, exp_samples: *five}

  - name: a repair warns for an hour, even one from before a node's first scrape
    interval: 1m
    input_series:
      - {series: 'pintuan_reconciler_repairs_total{instance="a"}', values: 3x90}
      - {series: 'pintuan_reconciler_repairs_total{instance="b"}', values: 0x5 1x90}
      - {series: 'pintuan_reconciler_repairs_total{instance="c"}', values: 0x90}
    promql_expr_test:
      - {expr: *firing, eval_time: 30m, exp_samples: [{labels: '{alertname="PintuanReconcilerRepaired"}', value: 2}]}
      - {expr: *firing, eval_time: 80m, exp_samples: []}
