{{- /* Made at the first install, and kept through upgrades. */}}
{{- $name := include "name" . }}
{{- if not .Values.auth.existingSecret }}
{{- $key := randAlphaNum 40 }}
{{- $metrics := randAlphaNum 40 }}
{{- $new := dict "keys" (printf "%s first\n%s prometheus\n" $key $metrics | b64enc) "metrics-key" (b64enc $metrics) }}
apiVersion: v1
kind: Secret
metadata: {{ include "metadata" (list . "keys") | nindent 2 }}
data: {{ (lookup "v1" "Secret" .Release.Namespace (include "keySecret" .)).data | default $new | toJson }}
{{- end }}
{{- if not .Values.tls.existingSecret }}
{{- $kept := (lookup "v1" "Secret" .Release.Namespace (printf "%s-authority" $name)).data }}
{{- $authority := "" }}
{{- if $kept }}{{ $authority = buildCustomCert $kept.cert $kept.key }}{{ else }}{{ $authority = genCA (printf "%s authority" $name) 3650 }}{{ end }}
{{- $hosts := prepend .Values.tls.hosts "localhost" }}
{{- range list "orchestrator" "retrieval" "stylization" "redis" }}
  {{- $inside := printf "%s-%s.%s.svc" $name . $.Release.Namespace }}
  {{- $hosts = concat $hosts (list (printf "%s-%s" $name .) $inside (printf "%s.cluster.local" $inside)) }}
{{- end }}
{{- $data := (lookup "v1" "Secret" .Release.Namespace (include "tlsSecret" .)).data | default dict }}
{{- if or (not $kept) (ne (get $data "hosts") (join "," $hosts | b64enc)) }}
  {{- $own := genSignedCert $name (list "127.0.0.1") $hosts 3650 $authority }}
  {{- $data = dict "tls.crt" (b64enc $own.Cert) "tls.key" (b64enc $own.Key) "ca.crt" (b64enc $authority.Cert) "hosts" (join "," $hosts | b64enc) }}
{{- end }}
---
apiVersion: v1
kind: Secret
metadata: {{ include "metadata" (list . "authority") | nindent 2 }}
data: {cert: {{ b64enc $authority.Cert }}, key: {{ b64enc $authority.Key }}}
---
apiVersion: v1
kind: Secret
type: kubernetes.io/tls
metadata: {{ include "metadata" (list . "tls") | nindent 2 }}
data: {{ toJson $data }}
{{- end }}
