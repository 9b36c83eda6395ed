# Written from services.json by `npm run waybill -- sync`.
# Put your own changes in an overlay: see "Deployment" in Waybill's manual.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: telemetry
spec:
  replicas: 3
  # One pod at a time, and only once its successor has had time to take over its share of the jobs.
  minReadySeconds: 10
  strategy:
    type: RollingUpdate
    rollingUpdate:
      maxSurge: 1
      maxUnavailable: 0
  selector:
    matchLabels:
      app.kubernetes.io/name: telemetry
  template:
    metadata:
      labels:
        app.kubernetes.io/name: telemetry
      annotations:
        prometheus.io/scrape: 'true'
        prometheus.io/port: '4002'
    spec:
      # 5 s for traffic to move away, SHUTDOWN_TIMEOUT (20 s) to hand over the leases, and a margin.
      terminationGracePeriodSeconds: 30
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        seccompProfile:
          type: RuntimeDefault
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: telemetry
      containers:
        - name: app
          # No image has this digest, so none of a stranger's can be pulled under this name.
          image: waybill/telemetry:set-in-an-overlay@sha256:0000000000000000000000000000000000000000000000000000000000000000
          ports:
            - name: http
              containerPort: 4002
          envFrom:
            - configMapRef:
                name: waybill-kafka
            - secretRef:
                name: waybill-shared
          env:
            - name: PORT
              value: '4002'
            - name: DATABASE_URL
              valueFrom:
                secretKeyRef:
                  name: telemetry-database
                  key: url
          resources:
            requests:
              cpu: 250m
              memory: 256Mi
            limits:
              memory: 768Mi
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          # Migrations run before the port opens, and get five minutes.
          startupProbe:
            httpGet:
              path: /health/live
              port: http
            periodSeconds: 2
            failureThreshold: 150
          livenessProbe:
            httpGet:
              path: /health/live
              port: http
            periodSeconds: 10
            timeoutSeconds: 5
          # Stays ready while Kafka rebalances or is down: requests succeed, and the outbox fills.
          readinessProbe:
            httpGet:
              path: /health/ready
              port: http
            periodSeconds: 5
            timeoutSeconds: 5
          lifecycle:
            preStop:
              exec:
                command: [sleep, '5']
---
apiVersion: v1
kind: Service
metadata:
  name: telemetry
spec:
  selector:
    app.kubernetes.io/name: telemetry
  ports:
    - name: http
      port: 4002
      targetPort: http
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: telemetry
spec:
  scaleTargetRef:
    apiVersion: apps/v1
    kind: Deployment
    name: telemetry
  minReplicas: 3
  maxReplicas: 10
  metrics:
    - type: Resource
      resource:
        name: cpu
        target:
          type: Utilization
          averageUtilization: 70
  # Every change of size is a rebalance, so shrink slowly.
  behavior:
    scaleDown:
      policies:
        - type: Pods
          value: 1
          periodSeconds: 60
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: telemetry
spec:
  maxUnavailable: 1
  selector:
    matchLabels:
      app.kubernetes.io/name: telemetry
---
# Lists the ready pods in DNS, for the gateway.
apiVersion: v1
kind: Service
metadata:
  name: telemetry-pods
spec:
  clusterIP: None
  selector:
    app.kubernetes.io/name: telemetry
  ports:
    - name: pods
      port: 4002
      targetPort: http
