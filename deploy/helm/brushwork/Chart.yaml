apiVersion: v2
name: brushwork
description: Describe a style in words and get your photo back as a painting.
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.29.0-0" # for sidecar containers
