rule_files: [../../../../deploy/alerts.yml]
tests:
  - name: trouble pages
    interval: 1m
    input_series:
      - {series: 'up{job="pintuan", instance="a"}', values: 0x20}
      - {series: 'pintuan_database_up{job="pintuan", instance="b"}', values: 0x20}
      - {series: 'pintuan_task_oldest_overdue_seconds{executor="promotion.close"}', values: 0+60x20}
      - {series: 'pintuan_http_requests_total{route="POST /api/v1/orders", status="201"}', values: 0+95x20}
      - {series: 'pintuan_http_requests_total{route="POST /api/v1/orders", status="503"}', values: 0+5x20}
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing", severity="page"})
        eval_time: 15m
        exp_samples:
          - {labels: '{alertname="PintuanNodeCannotSell"}', value: 2}
          - {labels: '{alertname="PintuanCampaignsLate"}', value: 1}
          - {labels: '{alertname="PintuanRequestsFailing"}', value: 1}

  - name: a short outage, a late job, refusals, probes and a few failures do not
    interval: 1m
    input_series:
      - {series: 'pintuan_database_up{job="pintuan", instance="b"}', values: 1x13 0 1x5}
      - {series: 'pintuan_task_oldest_overdue_seconds{executor="mail"}', values: 0+60x20}
      - {series: 'pintuan_http_requests_total{route="POST /api/v1/orders", status="409"}', values: 0+10x20}
      - {series: 'pintuan_http_requests_total{route="POST /api/v1/orders", status="503"}', values: 0+0.5x20}
      - {series: 'pintuan_http_requests_total{route="GET /readyz", status="503"}', values: 0+60x20}
    promql_expr_test:
      - expr: count_over_time(ALERTS{alertstate="firing"}[20m])
        eval_time: 20m
        exp_samples: []

  - name: the loss of the last node pages, although it leaves no series
    interval: 1m
    input_series:
      - {series: 'up{job="pintuan", instance="a"}', values: 1x5 stale}
      - {series: 'pintuan_database_up{job="pintuan", instance="a"}', values: 1x5 stale}
      - {series: 'up{job="pintuan", instance="b"}', values: 1x10 stale}
      - {series: 'pintuan_database_up{job="pintuan", instance="b"}', values: 1x10 stale}
    promql_expr_test:
      - {expr: ALERTS, eval_time: 10m, exp_samples: []}
      - expr: &firing count by (alertname) (ALERTS{alertstate="firing", severity="page"})
        eval_time: 12m
        exp_samples: &noNodes [{labels: '{alertname="PintuanNoNodes"}', value: 1}]
      - {expr: *firing, eval_time: 3h, exp_samples: *noNodes}
