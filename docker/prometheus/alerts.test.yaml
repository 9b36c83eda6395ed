# promtool test rules docker/prometheus/alerts.test.yaml
rule_files: [alerts.yaml]

tests:
  - name: a healthy service is quiet, and each kind of trouble raises its own alert only
    interval: 1m
    input_series:
      - { series: 'waybill_origins_owned{service="well",instance="a"}', values: 50x30 }
      - { series: 'waybill_origins_owned{service="well",instance="b"}', values: 50x30 }
      - { series: 'waybill_consumer_lag{service="well",topic="t"}', values: 200x30 }
      - { series: 'waybill_consumer_paused{service="well",topic="t"}', values: 0x30 }
      - { series: 'waybill_messages_received_total{service="well",topic="t"}', values: 0+6000x30 }
      - { series: 'waybill_jobs_dead{service="well",type="x"}', values: 7x30 }
      - { series: 'waybill_origins_owned{service="gone"}', values: 100x5 stale }
      - { series: 'waybill_groups_blocked{service="blocked",type="x"}', values: 1x30 }
      - { series: 'waybill_job_oldest_seconds{service="blocked",type="y"}', values: 0+60x30 }
      - { series: 'waybill_job_oldest_seconds{service="late",type="x"}', values: 0+60x30 }
      - { series: 'waybill_job_oldest_seconds{service="stuck",type="publish:t"}', values: 0+60x30 }
      - { series: 'waybill_consumer_lag{service="behind",topic="t"}', values: 3x30 }
      - { series: 'waybill_consumer_paused{service="cut-off",topic="t"}', values: 0x30 }
      - { series: 'waybill_offset_gaps_total{service="missed",topic="t"}', values: _x20 1x10 }
      - { series: 'waybill_topic_problems{service="well",topic="t"}', values: 0x30 }
      - { series: 'waybill_topic_problems{service="changed",topic="t"}', values: 0x20 1x10 }
      - { series: 'waybill_jobs_dead{service="dead",type="x"}', values: 0x20 2x10 }
    promql_expr_test:
      - expr: count by (alertname, service) (ALERTS{alertstate="firing"})
        eval_time: 30m
        exp_samples:
          - { labels: '{alertname="WaybillOriginsUnowned",service="gone"}', value: 1 }
          - { labels: '{alertname="WaybillGroupsBlocked",service="blocked"}', value: 1 }
          - { labels: '{alertname="WaybillJobsLate",service="late"}', value: 1 }
          - { labels: '{alertname="WaybillOutboxStuck",service="stuck"}', value: 1 }
          - { labels: '{alertname="WaybillConsumerBehind",service="behind"}', value: 1 }
          - { labels: '{alertname="WaybillKafkaUnreachable",service="cut-off"}', value: 1 }
          - { labels: '{alertname="WaybillMessagesMissed",service="missed"}', value: 1 }
          - { labels: '{alertname="WaybillTopicTrouble",service="changed"}', value: 1 }
          - { labels: '{alertname="WaybillDeadLetters",service="dead"}', value: 1 }
