{{/* A sidecar starts before the service and stops after it, so a draining pod keeps its Triton. */}}
{{- define "tritonContainers" -}}
{{- $gpu := eq .Values.triton.mode "gpu" }}
{{- $env := include "folders" . | fromYaml | merge (pick .Values.stylization.env "OMP_NUM_THREADS") }}
{{- if $gpu }}
- name: export
  image: {{ include "image" (list . "services") }}
  args: [export, -o, /tmp/repository]
  env: {{ include "env" $env | nindent 4 }}
  resources: {{ toJson .Values.stylization.resources }}
  {{ include "locked" . }}
  volumeMounts: {{ include "serverMounts" . | nindent 4 }}
{{- end }}
- name: triton
  restartPolicy: Always
  {{- if $gpu }}
  image: {{ .Values.triton.gpuImage | quote }}
  args:
    - tritonserver
    - --model-repository=/tmp/repository
    - --grpc-address=127.0.0.1
    - --grpc-http2-min-recv-ping-interval-without-data=5000
    - --metrics-address=127.0.0.1
    - --allow-http=false
    - --disable-auto-complete-config
  resources: {{ toJson (merge (deepCopy .Values.triton.resources) (dict "limits" (dict "nvidia.com/gpu" 1))) }}
  {{- else }}
  image: {{ include "image" (list . "triton") }}
  args: [triton]
  env: {{ include "env" $env | nindent 4 }}
  resources: {{ toJson .Values.triton.resources }}
  {{- end }}
  {{ include "locked" . }}
  volumeMounts: {{ include "serverMounts" . | nindent 4 }}
{{- end }}

{{- define "serverMounts" -}}
{{ include "scratchMounts" . }}
{{- if include "folders" . }}
- {name: storage, mountPath: /storage, readOnly: true}
{{- end }}
{{- end }}
