# Tells kubechurn of updates that change nothing. It can neither refuse nor alter a write. See docs/hidden-writes.md.
# Match conditions need Kubernetes 1.28 or later.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: kubechurn-observer
webhooks:
  - name: observer.kubechurn.example.com
    admissionReviewVersions: [v1]
    clientConfig:
      # A Service in front of --ingest-port.
      service:
        namespace: kubechurn
        name: kubechurn
        port: 8443
        path: /admission
      # Add caBundle: the authority of --ingest-tls-cert, in base64.
    failurePolicy: Ignore
    timeoutSeconds: 1
    sideEffects: None
    # A write that changes anything is never sent, and so never waits for kubechurn.
    matchConditions:
      - name: unchanged
        expression: object == oldObject
    rules:
      - operations: [UPDATE]
        apiGroups: [apps]
        apiVersions: [v1]
        resources:
          - deployments
          - deployments/status
          - deployments/scale
          - statefulsets
          - statefulsets/status
          - statefulsets/scale
          - daemonsets
          - daemonsets/status
          - replicasets
          - replicasets/status
          - replicasets/scale
      - operations: [UPDATE]
        apiGroups: [""]
        apiVersions: [v1]
        resources: [services, services/status]
      - operations: [UPDATE]
        apiGroups: [autoscaling]
        apiVersions: [v2]
        resources: [horizontalpodautoscalers, horizontalpodautoscalers/status]
