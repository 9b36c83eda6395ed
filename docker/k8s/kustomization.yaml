# Written from services.json by `npm run waybill -- sync`.
# Put your own changes in an overlay: see "Deployment" in Waybill's manual.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
labels:
  - pairs:
      app.kubernetes.io/part-of: waybill
resources:
  - apps/gateway.yaml
  - apps/transports.yaml
  - apps/telemetry.yaml
  - apps/eta.yaml
# An overlay merges its environment's values into this. Empty means not set.
configMapGenerator:
  - name: waybill-kafka
    literals:
      - KAFKA_PREFIX=
      - KAFKA_PARTITIONS=
