{{- if not .Values.redis.existingSecret }}
{{- $labels := include "labels" (list . "redis") }}
# One replica and no disk: without it Brushwork is slower, not down.
apiVersion: apps/v1
kind: Deployment
metadata: {{ include "metadata" (list . "redis") | nindent 2 }}
spec:
  selector:
    matchLabels: {{ $labels | nindent 6 }}
  template:
    metadata:
      labels: {{ $labels | nindent 8 }}
    spec:
      {{- include "pod" . | nindent 6 }}
      containers:
        - name: redis
          image: {{ .Values.redis.image | quote }}
          command: [redis-server]
          args: [
            --port, "0", --tls-port, "6379", --protected-mode, "no", --save, "",
            --tls-cert-file, /tls/tls.crt, --tls-key-file, /tls/tls.key, --tls-ca-cert-file, /tls/ca.crt,
            --maxmemory, {{ .Values.redis.maxMemory | quote }}, --maxmemory-policy, allkeys-lru,
          ]
          readinessProbe:
            exec: {command: [redis-cli, --tls, --cert, /tls/tls.crt, --key, /tls/tls.key, --cacert, /tls/ca.crt, ping]}
          resources: {{ toJson .Values.redis.resources }}
          {{ include "locked" . }}
          volumeMounts: [{name: tls, mountPath: /tls, readOnly: true}]
      volumes: [{name: tls, secret: {secretName: {{ include "tlsSecret" . | quote }}}}]
---
apiVersion: v1
kind: Service
metadata: {{ include "metadata" (list . "redis") | nindent 2 }}
spec:
  selector: {{ $labels | nindent 4 }}
  ports: [{name: redis, port: 6379}]
{{- end }}
