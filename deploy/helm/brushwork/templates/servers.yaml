{{- $name := include "name" . }}
{{- $mode := .Values.triton.mode }}
{{- range $role := list "orchestrator" "retrieval" "stylization" }}
{{- $own := get $.Values $role }}
{{- $front := eq $role "orchestrator" }}
{{- $labels := include "labels" (list $ $role) }}
{{- $env := dict "BRUSHWORK_PORT" "50051" "BRUSHWORK_HTTP_PORT" "8080" "BRUSHWORK_PROBE_PORT" "8081" "BRUSHWORK_DRAIN_SECONDS" $.Values.drainSeconds "BRUSHWORK_TLS_CERT" "/tls/tls.crt" "BRUSHWORK_TLS_KEY" "/tls/tls.key" }}
{{- if $front }}
  {{- $_ := set $env "BRUSHWORK_API_KEYS" "/keys/keys" }}
  {{- $_ := set $env "BRUSHWORK_RATE_LIMIT" $.Values.auth.rateLimit }}
  {{- $_ := set $env "BRUSHWORK_TLS_CA" "/tls/ca.crt" }}
  {{- range list "retrieval" "stylization" }}
    {{- $_ := set $env (printf "BRUSHWORK_%s" (upper .)) (printf "dns:///%s-%s.%s.svc:50051" $name . $.Release.Namespace) }}
  {{- end }}
  {{- if not $.Values.redis.existingSecret }}
    {{- $_ := set $env "BRUSHWORK_REDIS" (printf "rediss://%s-redis.%s.svc:6379" $name $.Release.Namespace) }}
  {{- end }}
{{- else }}
  {{- $_ := set $env "BRUSHWORK_TLS_CLIENT_CA" "/tls/ca.crt" }}
  {{- $folders := include "folders" $ | fromYaml }}
  {{- $env = merge $env (eq $role "retrieval" | ternary (omit $folders "BRUSHWORK_MODEL") (pick $folders "BRUSHWORK_MODEL")) }}
{{- end }}
{{- if and (eq $role "stylization") (eq $mode "external") }}
  {{- $_ := set $env "BRUSHWORK_TRITON" (required "triton.address is needed" $.Values.triton.address) }}
  {{- $_ := set $env "BRUSHWORK_TLS_CA" "/tls/ca.crt" }}
{{- end }}
{{- $sidecar := and (eq $role "stylization") (has $mode (list "gpu" "cpu")) }}
{{- if $sidecar }}{{ $_ := set $env "BRUSHWORK_TRITON" "127.0.0.1:8001" }}{{ end }}
{{- $tritonGpu := and $sidecar (eq $mode "gpu") }}
{{- if $tritonGpu }}{{ $_ := set $env "BRUSHWORK_TRITON_DEVICE" "cuda" }}{{ end }}
{{- /* A cluster may have no spare GPU, so an old pod must go before a new one can start. */}}
{{- $givesWay := and (or $tritonGpu (include "hasGpu" ($own.resources | default dict))) (gt (int $own.replicas) 1) }}
{{- $update := dict "maxUnavailable" (ternary 1 0 (not (empty $givesWay))) "maxSurge" 1 }}
{{- range $key, $value := $own.rollingUpdate }}{{ $_ := set $update $key $value }}{{ end }}
{{- with $.Values.otlpEndpoint }}{{ $_ := set $env "OTEL_EXPORTER_OTLP_ENDPOINT" . }}{{ end }}
---
apiVersion: apps/v1
kind: Deployment
metadata: {{ include "metadata" (list $ $role) | nindent 2 }}
spec:
  {{- if not $own.autoscaling.maxReplicas }}
  replicas: {{ $own.replicas }}
  {{- end }}
  strategy: {rollingUpdate: {{ toJson $update }}}
  minReadySeconds: 20 # orchestrators find a new pod within this, before an old one goes
  selector:
    matchLabels: {{ $labels | nindent 6 }}
  template:
    metadata:
      labels: {{ $labels | nindent 8 }}
      annotations:
        brushwork/tls-hosts: {{ join "," $.Values.tls.hosts | quote }} # a new certificate needs a restart
    spec:
      {{- include "pod" $ | nindent 6 }}
      {{- with $own.scheduling }}{{ toYaml . | nindent 6 }}{{ end }}
      terminationGracePeriodSeconds: {{ add $.Values.drainSeconds 50 }}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {{ $labels | nindent 14 }}
      {{- if $sidecar }}
      initContainers: {{ include "tritonContainers" $ | nindent 8 }}
      {{- end }}
      containers:
        - name: {{ $role }}
          args: [serve, {{ $role }}]
          {{- $image := eq $role "stylization" | ternary "services" $role }}
          {{- $resources := $own.resources | default dict | deepCopy }}
          {{- if ne $role "retrieval" }}{{/* Clips wait in /tmp. This holds one at the limits, and its result. */}}
            {{- $resources = merge $resources (dict "requests" (dict "ephemeral-storage" "3Gi")) }}
          {{- end }}
          {{- include "container" (list $ $image $resources (mergeOverwrite $env $own.env)) | nindent 10 }}
            {{- if and $front $.Values.redis.existingSecret }}
            - name: BRUSHWORK_REDIS
              valueFrom: {secretKeyRef: {name: {{ $.Values.redis.existingSecret | quote }}, key: url}}
            {{- end }}
          ports: [{name: grpc, containerPort: 50051}, {name: https, containerPort: 8080}]
          # The probe port opens only once the models are warm.
          startupProbe: {grpc: {port: 8081}, periodSeconds: 2, failureThreshold: 450}
          readinessProbe: {grpc: {port: 8081}, periodSeconds: 2, timeoutSeconds: 3}
          # Readiness follows Triton's health. The service's own name does not, since a restart would not mend Triton.
          livenessProbe:
            grpc: {port: 8081, service: brushwork.v1.{{ $front | ternary "Paint" (title $role) }}Service}
            periodSeconds: 15
            timeoutSeconds: 10
            failureThreshold: 4
          volumeMounts:
            {{- include ($front | ternary "scratchMounts" "serverMounts") $ | nindent 12 }}
            - {name: tls, mountPath: /tls, readOnly: true}
            {{- if $front }}
            - {name: keys, mountPath: /keys, readOnly: true}
            {{- end }}
      volumes:
        {{- include "scratchVolumes" $ | nindent 8 }}
        - {name: tls, secret: {secretName: {{ include "tlsSecret" $ | quote }}}}
        {{- if $front }}
        - {name: keys, secret: {secretName: {{ include "keySecret" $ | quote }}}}
        {{- else if include "folders" $ }}
        - {{ include "storageVolume" $ }}
        {{- end }}
---
apiVersion: v1
kind: Service
metadata: {{ include "metadata" (list $ $role) | nindent 2 }}
spec:
  {{- if $front }}
  type: {{ $.Values.serviceType }}
  {{- else }}
  clusterIP: None # so that orchestrators see every replica, and balance each call
  {{- end }}
  selector: {{ $labels | nindent 4 }}
  ports: [{name: grpc, port: 50051}, {name: https, port: 8080}]
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {{ include "metadata" (list $ $role) | nindent 2 }}
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {{ $labels | nindent 6 }}
{{- with $own.autoscaling }}
{{- if .maxReplicas }}
{{- if not (or .queue .latency) }}{{ fail (printf "%s.autoscaling needs a queue or a latency" $role) }}{{ end }}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {{ include "metadata" (list $ $role) | nindent 2 }}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: {{ $name }}-{{ $role }}}
  minReplicas: {{ $own.replicas }}
  maxReplicas: {{ .maxReplicas }}
  metrics:
    {{- range $metric, $target := dict "brushwork_queue" .queue "brushwork_latency" .latency }}
    {{- if $target }}
    - type: Pods
      pods: {metric: {name: {{ $metric }}}, target: {type: AverageValue, averageValue: {{ mulf $target 1000 | int }}m}}
    {{- end }}
    {{- end }}
{{- end }}
{{- end }}
{{- end }}
