# For a cluster without GPUs. With `mode: none` there is one hop less, and no Triton.
triton:
  mode: cpu
  resources: {requests: {cpu: "2", memory: 1Gi}, limits: {memory: 3Gi}}
stylization:
  resources: {requests: {cpu: 500m}}
  scheduling: {tolerations: []}
train:
  resources: {limits: {nvidia.com/gpu: 0}}
  scheduling: {tolerations: []}
