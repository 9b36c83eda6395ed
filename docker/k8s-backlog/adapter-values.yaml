# Values for the Helm chart of prometheus-adapter, which offers this query to the autoscalers.
rules:
  external:
    - seriesQuery: waybill_jobs_runnable{namespace!=""}
      resources:
        overrides:
          namespace: { resource: namespace }
      name:
        as: waybill_runnable_backlog
      # Every pod reports the whole service's count, hence max. Jobs in a blocked or retrying group
      # are not runnable, and the outbox is left out: more pods would help with neither.
      metricsQuery: >-
        sum by (service) (max by (service, type) (<<.Series>>{<<.LabelMatchers>>, type!~"publish:.*"}))
