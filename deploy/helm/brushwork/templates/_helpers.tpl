{{- define "name" -}}
{{ contains "brushwork" .Release.Name | ternary .Release.Name (printf "%s-brushwork" .Release.Name) | trunc 40 | trimSuffix "-" }}
{{- end }}

{{- define "release" -}}
app.kubernetes.io/name: brushwork
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{/* Takes (list $ COMPONENT), as do the next two. */}}
{{- define "labels" -}}
{{ include "release" (first .) }}
app.kubernetes.io/component: {{ last . }}
{{- end }}

{{- define "metadata" -}}
name: {{ include "name" (first .) }}-{{ last . }}
namespace: {{ (first .).Release.Namespace | quote }}
labels: {{ include "labels" . | nindent 2 }}
{{- end }}

{{- define "image" -}}
{{ printf "%s/%s:%s" (first .).Values.image.prefix (last .) (default (first .).Chart.AppVersion (first .).Values.image.tag) | quote }}
{{- end }}

{{- define "tlsSecret" }}{{ .Values.tls.existingSecret | default (printf "%s-tls" (include "name" .)) }}{{ end }}
{{- define "keySecret" }}{{ .Values.auth.existingSecret | default (printf "%s-keys" (include "name" .)) }}{{ end }}

{{- define "claim" -}}
{{ .Values.storage.existingClaim | default (empty .Values.storage.size | ternary "" (printf "%s-storage" (include "name" .))) }}
{{- end }}

{{/* The volume's entry, for a pod that cannot do without it. */}}
{{- define "storageVolume" -}}
{{- $claim := required "this needs storage.existingClaim or storage.size" (include "claim" .) -}}
{name: storage, persistentVolumeClaim: {claimName: {{ $claim | quote }}}}
{{- end }}

{{/* What every pod and container needs for the restricted Pod Security level. */}}
{{- define "pod" -}}
automountServiceAccountToken: false
enableServiceLinks: false
imagePullSecrets: {{ toJson .Values.image.pullSecrets }}
securityContext:
  runAsNonRoot: true
  runAsUser: 10001
  runAsGroup: 10001
  fsGroup: 10001
  fsGroupChangePolicy: OnRootMismatch
  seccompProfile: {type: RuntimeDefault}
{{- end }}

{{- define "locked" -}}
securityContext: {allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: {drop: [ALL]}}
{{- end }}

{{- define "scratchVolumes" -}}
- {name: tmp, emptyDir: {}}
- {name: home, emptyDir: {}}
- {name: shm, emptyDir: {medium: Memory}}
{{- end }}

{{- define "scratchMounts" -}}
- {name: tmp, mountPath: /tmp}
- {name: home, mountPath: /home/brushwork}
- {name: shm, mountPath: /dev/shm}
{{- end }}

{{/* The chosen folders as variables, each on a line of a YAML map. */}}
{{- define "folders" -}}
{{- range $name := list "model" "gallery" "encoder" }}
{{- with get $.Values $name }}
BRUSHWORK_{{ upper $name }}: {{ printf "/storage/%s" . | quote }}
{{- end }}
{{- end }}
{{- end }}

{{- define "env" -}}
{{- range $name, $value := . }}
- {name: {{ $name }}, value: {{ kindIs "string" $value | ternary $value (toJson $value) | quote }}}
{{- end }}
{{- end }}
