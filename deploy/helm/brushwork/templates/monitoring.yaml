{{- if .Values.monitoring.enabled }}
{{- $tls := include "tlsSecret" . | quote }}
{{- $metadata := include "metadata" (list . "monitoring") | fromYaml | merge (dict "labels" (deepCopy .Values.monitoring.labels)) }}
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata: {{ toJson $metadata }}
spec:
  selector:
    matchLabels: {{ include "release" . | nindent 6 }}
  endpoints:
    - port: https
      scheme: https
      interval: 15s
      authorization: {credentials: {name: {{ include "keySecret" . | quote }}, key: metrics-key}}
      tlsConfig:
        serverName: {{ include "name" . }}-orchestrator.{{ .Release.Namespace }}.svc
        ca: {secret: {name: {{ $tls }}, key: ca.crt}}
        cert: {secret: {name: {{ $tls }}, key: tls.crt}}
        keySecret: {name: {{ $tls }}, key: tls.key}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata: {{ toJson $metadata }}
spec: {{ .Files.Get "files/rules.yaml" | nindent 2 }}
---
apiVersion: v1
kind: ConfigMap
metadata: {{ merge (dict "labels" (dict "grafana_dashboard" "1")) $metadata | toJson }}
data:
  brushwork.json: {{ .Files.Get "files/dashboard.json" | toJson }}
{{- end }}
