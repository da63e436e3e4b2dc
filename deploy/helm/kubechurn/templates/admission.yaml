{{- with .Values.ingest.admission }}
{{- if and .enabled (include "kubechurn.records" $) }}
{{- if not (or .caBundle .certManagerCertificate) }}
{{- fail "ingest.admission needs caBundle or certManagerCertificate" }}
{{- end }}
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: {{ include "kubechurn.globalName" $ }}
  labels:
    {{- include "kubechurn.labels" $ | nindent 4 }}
  {{- with .certManagerCertificate }}
  annotations:
    cert-manager.io/inject-ca-from: {{ $.Release.Namespace }}/{{ . }}
  {{- end }}
webhooks:
  - name: observer.kubechurn.example.com
    admissionReviewVersions: [v1]
    clientConfig:
      service:
        namespace: {{ $.Release.Namespace | quote }}
        name: {{ include "kubechurn.name" $ }}
        port: 8443
        path: /admission
      {{- with .caBundle }}
      caBundle: {{ quote . }}
      {{- end }}
    failurePolicy: Ignore
    timeoutSeconds: 1
    sideEffects: None
    # A write that changes anything is never sent, and so never waits for kubechurn.
    matchConditions:
      - name: unchanged
        expression: object == oldObject
    {{- with $.Values.namespaces }}
    namespaceSelector:
      matchExpressions:
        - key: kubernetes.io/metadata.name
          operator: In
          values: {{ toJson . }}
    {{- end }}
    rules:
      {{- range include "kubechurn.watched" $ | fromYamlArray }}
      - operations: [UPDATE]
        apiGroups: {{ toJson .apiGroups }}
        apiVersions: ["*"]
        resources:
          {{- range without .resources "pods" | default .resources }}
          - {{ quote . }}
          - {{ printf "%s/status" . | quote }}
          - {{ printf "%s/scale" . | quote }}
          {{- end }}
      {{- end }}
{{- end }}
{{- end }}
