# Written from services.json by `npm run waybill -- sync`.
# Put your own changes in an overlay: see "Deployment" in Waybill's manual.
# Use this in place of ../k8s to scale each service on its runnable jobs as well as on CPU.
# The metric comes from prometheus-adapter, with the rule in adapter-values.yaml.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - ../k8s
patches:
  - target:
      kind: HorizontalPodAutoscaler
      name: transports
    patch: |
      - op: add
        path: /spec/metrics/-
        value:
          type: External
          external:
            metric:
              name: waybill_runnable_backlog
              selector:
                matchLabels:
                  service: transports
            target:
              type: AverageValue
              averageValue: '1000'
      # A burst that is worked off within a minute is not worth a rebalance.
      - op: add
        path: /spec/behavior/scaleUp
        value:
          stabilizationWindowSeconds: 60
  - target:
      kind: HorizontalPodAutoscaler
      name: telemetry
    patch: |
      - op: add
        path: /spec/metrics/-
        value:
          type: External
          external:
            metric:
              name: waybill_runnable_backlog
              selector:
                matchLabels:
                  service: telemetry
            target:
              type: AverageValue
              averageValue: '1000'
      # A burst that is worked off within a minute is not worth a rebalance.
      - op: add
        path: /spec/behavior/scaleUp
        value:
          stabilizationWindowSeconds: 60
  - target:
      kind: HorizontalPodAutoscaler
      name: eta
    patch: |
      - op: add
        path: /spec/metrics/-
        value:
          type: External
          external:
            metric:
              name: waybill_runnable_backlog
              selector:
                matchLabels:
                  service: eta
            target:
              type: AverageValue
              averageValue: '1000'
      # A burst that is worked off within a minute is not worth a rebalance.
      - op: add
        path: /spec/behavior/scaleUp
        value:
          stabilizationWindowSeconds: 60
