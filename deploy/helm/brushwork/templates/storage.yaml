{{- if and .Values.storage.size (not .Values.storage.existingClaim) }}
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  {{- include "metadata" (list . "storage") | nindent 2 }}
  annotations: {helm.sh/resource-policy: keep}
spec:
  accessModes: [ReadWriteMany]
  {{- with .Values.storage.className }}
  storageClassName: {{ quote . }}
  {{- end }}
  resources: {requests: {storage: {{ quote .Values.storage.size }}}}
{{- end }}
{{- if .Values.storage.loader }}
---
apiVersion: v1
kind: Pod
metadata: {{ include "metadata" (list . "loader") | nindent 2 }}
spec:
  {{- include "pod" . | nindent 2 }}
  terminationGracePeriodSeconds: 1
  containers:
    - name: loader
      image: {{ include "image" (list . "orchestrator") }}
      command: [sleep, infinity]
      {{ include "locked" . }}
      volumeMounts: [{name: storage, mountPath: /storage}]
  volumes: [{{ include "storageVolume" . }}]
{{- end }}
