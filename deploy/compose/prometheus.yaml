global: {scrape_interval: 15s, evaluation_interval: 15s}
rule_files: [rules.yaml]
scrape_configs:
  - job_name: brushwork-orchestrator
    authorization: &key {credentials_file: /run/secrets/api_key}
    dns_sd_configs: [{names: [orchestrator], type: A, port: 8080}]
  - job_name: brushwork-retrieval
    authorization: *key
    dns_sd_configs: [{names: [retrieval], type: A, port: 8082}]
  - job_name: brushwork-stylization
    authorization: *key
    dns_sd_configs: [{names: [stylization], type: A, port: 8083}]
