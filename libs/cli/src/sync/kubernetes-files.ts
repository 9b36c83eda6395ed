import { urlVariable } from '../workspace/names.js';
import { GATEWAY, idOf, type Service } from '../workspace/services.js';
import { GENERATED_NOTICE, type Workspace } from '../workspace/workspace.js';

export const KUBERNETES_APPS = 'docker/k8s/apps';

const METRICS_PORT = 9464;

/**
 * A name with no registry means Docker Hub, where anyone could own it. No image has this digest, so
 * nothing is pulled until an overlay gives the image a tag or a digest of its own.
 */
const NO_IMAGE = `set-in-an-overlay@sha256:${'0'.repeat(64)}`;

export const KUBERNETES_HEADER = `${GENERATED_NOTICE}
# Put your own changes in an overlay: see "Deployment" in Waybill's manual.`;

/** A kustomize base, with one file for each app. */
export function kubernetesFiles(workspace: Workspace): [string, string][] {
  const apps = [GATEWAY, ...workspace.services];
  const kustomization = `${KUBERNETES_HEADER}
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
labels:
  - pairs:
      app.kubernetes.io/part-of: ${workspace.name}
resources:
${apps.map(({ name }) => `  - apps/${name}.yaml`).join('\n')}
# An overlay merges its environment's values into this. Empty means not set.
configMapGenerator:
  - name: ${workspace.name}-kafka
    literals:
      - KAFKA_PREFIX=
      - KAFKA_PARTITIONS=
`;
  return [
    ['docker/k8s/kustomization.yaml', kustomization],
    ...apps.map((app): [string, string] => [
      `${KUBERNETES_APPS}/${app.name}.yaml`,
      `${KUBERNETES_HEADER}\n${objects(workspace, app).join('\n---\n')}\n`,
    ]),
  ];
}

function objects(workspace: Workspace, app: Service): string[] {
  const all = [deployment(workspace, app), service(app), autoscaler(app), budget(app)];
  return app === GATEWAY ? all : [...all, podList(app)];
}

function deployment(workspace: Workspace, app: Service): string {
  const { name, port } = app;
  const variables = app === GATEWAY ? gatewayVariables(workspace.services) : databaseUrl(idOf(app));
  const metricsPort = `
            - name: metrics
              containerPort: ${METRICS_PORT}`;
  return `apiVersion: apps/v1
kind: Deployment
metadata:
  name: ${name}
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
      app.kubernetes.io/name: ${name}
  template:
    metadata:
      labels:
        app.kubernetes.io/name: ${name}
      annotations:
        prometheus.io/scrape: 'true'
        prometheus.io/port: '${app === GATEWAY ? METRICS_PORT : port}'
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
              app.kubernetes.io/name: ${name}
      containers:
        - name: app
          # No image has this digest, so none of a stranger's can be pulled under this name.
          image: ${workspace.name}/${name}:${NO_IMAGE}
          ports:
            - name: http
              containerPort: ${port}${app === GATEWAY ? metricsPort : ''}
          envFrom:
            - configMapRef:
                name: ${workspace.name}-kafka
            - secretRef:
                name: ${workspace.name}-shared
          env:
            - name: PORT
              value: '${port}'${variables}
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
                command: [sleep, '5']`;
}

function databaseUrl(id: string): string {
  return `
            - name: DATABASE_URL
              valueFrom:
                secretKeyRef:
                  name: ${id}-database
                  key: url`;
}

/** The pods' own addresses spread requests evenly. The Service's works while DNS is behind. */
function gatewayVariables(services: Service[]): string {
  const variable = ({ name, port }: Service): string => `
            - name: ${urlVariable(name)}
              value: http://${name}-pods:${port},http://${name}:${port}`;
  return `
            # Not on the Service, and so not on an Ingress.
            - name: METRICS_PORT
              value: '${METRICS_PORT}'${services.map(variable).join('')}`;
}

function service({ name, port }: Service): string {
  return `apiVersion: v1
kind: Service
metadata:
  name: ${name}
spec:
  selector:
    app.kubernetes.io/name: ${name}
  ports:
    - name: http
      port: ${port}
      targetPort: http`;
}

function podList({ name, port }: Service): string {
  return `# Lists the ready pods in DNS, for the gateway.
apiVersion: v1
kind: Service
metadata:
  name: ${name}-pods
spec:
  clusterIP: None
  selector:
    app.kubernetes.io/name: ${name}
  ports:
    - name: pods
      port: ${port}
      targetPort: http`;
}

function autoscaler({ name }: Service): string {
  return `apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: ${name}
spec:
  scaleTargetRef:
    apiVersion: apps/v1
    kind: Deployment
    name: ${name}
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
          periodSeconds: 60`;
}

function budget({ name }: Service): string {
  return `apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: ${name}
spec:
  maxUnavailable: 1
  selector:
    matchLabels:
      app.kubernetes.io/name: ${name}`;
}
