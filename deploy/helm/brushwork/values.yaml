image:
  prefix: brushwork # images are PREFIX/orchestrator, /services, /triton and /trainer
  tag: "" # by default, the chart's appVersion
  cudaTag: "" # of images with CUDA torch, for containers that reserve a GPU; by default, `tag`
  withEncoder: false # retrieval and index builds run PREFIX/retrieval, which holds the encoder and needs no internet
  pullSecrets: []

# Laid over every pod's own, such as {supplementalGroups: [2000]} for a volume that ignores fsGroup.
podSecurityContext: {}
gpuReadOnlyRoot: false # of containers that reserve a GPU; NVIDIA's container hooks may need to write there

# One volume for models, galleries, the encoder and training data. Servers mount it read-only.
storage:
  existingClaim: ""
  size: "" # such as 50Gi, to have the chart make a ReadWriteMany claim, which outlives it
  className: ""
  loader: false # run a pod to `kubectl cp` files through

# Folders on that volume. Empty means the shipped model and gallery, and the encoder from Hugging Face.
model: ""
gallery: ""
encoder: ""

auth:
  existingSecret: "" # `keys`: one on each line; `metrics-key`: the one of them that Prometheus uses
  rateLimit: 20 # calls a second for each key, at each orchestrator replica

tls:
  existingSecret: "" # `tls.crt`, `tls.key` and `ca.crt`, as cert-manager writes them
  hosts: [] # more names for the certificate that the chart makes

serviceType: ClusterIP
otlpEndpoint: "" # such as http://collector.monitoring:4317
drainSeconds: 5

# The limits on memory are the bounds that docs/deploying.md states. Only pictures of 200 megapixels, and 4K clips, come near them.
orchestrator:
  replicas: 2
  resources: {requests: {cpu: 250m, memory: 512Mi}, limits: {memory: 4Gi}}
  autoscaling: {maxReplicas: 0, queue: 0, latency: 0}
  env: {}
  scheduling: {} # nodeSelector, tolerations or affinity
  rollingUpdate: {} # maxUnavailable and maxSurge: 0 and 1, or 1 and 1 for two or more replicas that hold GPUs

retrieval:
  replicas: 2
  resources: {requests: {cpu: "1", memory: 1500Mi}, limits: {memory: 6Gi}}
  autoscaling: {maxReplicas: 0, queue: 2, latency: 0}
  env: {OMP_NUM_THREADS: "2"}
  scheduling: {}
  rollingUpdate: {}

stylization:
  replicas: 2
  resources: {requests: {cpu: "2", memory: 2Gi}, limits: {memory: 10Gi}}
  # With maxReplicas, it scales to keep `queue` requests, or a p95 of `latency` seconds, at each pod.
  autoscaling: {maxReplicas: 0, queue: 4, latency: 0}
  env: {OMP_NUM_THREADS: "2"} # any BRUSHWORK_* setting goes here
  scheduling: {tolerations: [{key: nvidia.com/gpu, operator: Exists}]}
  rollingUpdate: {}

# `gpu` and `cpu` run Triton in each stylization pod, so that the two always hold the same model.
# `external` calls one of yours, over mutual TLS. `none` runs the generator in the service itself.
triton:
  mode: gpu
  gpuImage: nvcr.io/nvidia/tritonserver:26.09-py3
  address: "" # HOST:PORT, for `external`
  resources: {requests: {cpu: "1", memory: 4Gi}, limits: {memory: 8Gi}} # `gpu` adds one GPU
  env: {}

redis:
  existingSecret: "" # `url`, to use an outside Redis in place of the chart's
  externalPort: 6379
  image: docker.io/library/redis:7.4.2-alpine
  maxMemory: 1gb
  resources: {requests: {cpu: 100m, memory: 1200Mi}, limits: {memory: 1500Mi}}

networkPolicy:
  enabled: true
  clients: [] # the peers that may call the orchestrator; empty for any
  monitoring: [{namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: monitoring}}}]

# A ServiceMonitor, a PrometheusRule and a dashboard ConfigMap. Needs the Prometheus Operator.
monitoring:
  enabled: false
  labels: {}

# Each job runs when it has a name. Paths are on the volume.
train:
  name: "" # it writes models/NAME
  args: [] # of `brushwork train`
  nodes: 1
  processesPerNode: 1 # each gets a GPU, unless `resources` reserves none
  env: {}
  resources: {requests: {cpu: "4", memory: 8Gi}, limits: {nvidia.com/gpu: 1}}
  scheduling: {tolerations: [{key: nvidia.com/gpu, operator: Exists}]}

index:
  name: "" # it builds shards/NAME/*, and merges them into `out`
  sources: []
  out: "" # by default, galleries/NAME
  shards: 4
  env: {}
  resources: {requests: {cpu: "2", memory: 3Gi}}
  scheduling: {}
