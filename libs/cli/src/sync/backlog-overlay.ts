import type { Service } from '../workspace/services.js';
import type { Workspace } from '../workspace/workspace.js';
import { KUBERNETES_HEADER } from './kubernetes-files.js';

/** The base, with autoscalers that also go by backlog: a handler that waits on I/O uses no CPU. */
export function backlogOverlay({ services }: Workspace): [string, string] {
  const kustomization = `${KUBERNETES_HEADER}
# Use this in place of ../k8s to scale each service on its runnable jobs as well as on CPU.
# The metric comes from prometheus-adapter, with the rule in adapter-values.yaml.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - ../k8s
patches:${services.map(patch).join('') || ' []'}
`;
  return ['docker/k8s-backlog/kustomization.yaml', kustomization];
}

function patch({ name }: Service): string {
  return `
  - target:
      kind: HorizontalPodAutoscaler
      name: ${name}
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
                  service: ${name}
            target:
              type: AverageValue
              averageValue: '1000'
      # A burst that is worked off within a minute is not worth a rebalance.
      - op: add
        path: /spec/behavior/scaleUp
        value:
          stabilizationWindowSeconds: 60`;
}
