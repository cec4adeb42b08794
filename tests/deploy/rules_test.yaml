rule_files: [../../deploy/helm/brushwork/files/rules.yaml]
tests:
  - name: a healthy service raises nothing, whatever its callers get wrong
    interval: 1m
    input_series:
      - {series: 'up{job="brushwork-retrieval", instance="a"}', values: 1x20}
      - {series: 'up{job="brushwork-retrieval", instance="b"}', values: 0x20}
      - {series: 'brushwork_rpc_seconds_count{method="Paint"}', values: 0+600x20}
      - {series: 'brushwork_rpc_errors_total{method="Paint", code="INTERNAL"}', values: 0+6x20}
      - {series: 'brushwork_rpc_errors_total{method="Paint", code="INVALID_ARGUMENT"}', values: 0+600x20}
      - {series: 'brushwork_rpc_errors_total{method="Paint", code="RATE_LIMITED"}', values: 0+600x20}
      - {series: brushwork_cache_errors_total, values: 3x20}
      - {series: 'brushwork_cache_lookups_total{kind="result", outcome="hit"}', values: 0+60x20}
      - {series: 'brushwork_cache_lookups_total{kind="result", outcome="miss"}', values: 0+180x20}
      - {series: 'brushwork_queue_depth{pod="idle", queue="stylization"}', values: 0x20}
    promql_expr_test:
      - {expr: ALERTS, eval_time: 20m, exp_samples: []}
      - {expr: "sum(namespace_kind:brushwork_cache_hits:ratio5m)", eval_time: 20m, exp_samples: [{value: 0.25}]}
      - {expr: "sum(pod:brushwork_latency:p95_1m)", eval_time: 20m, exp_samples: [{value: 0}]}
  - name: each fault raises its alert, after its wait
    interval: 1m
    input_series:
      - {series: 'up{job="brushwork-retrieval"}', values: 0x20}
      - {series: 'brushwork_rpc_seconds_count{method="Paint"}', values: 0x20}
      - {series: 'brushwork_rpc_errors_total{method="Paint", code="UNAVAILABLE"}', values: 0+60x20}
      - {series: 'brushwork_rpc_errors_total{method="Paint", code="RESOURCE_EXHAUSTED"}', values: 0+60x20}
      - {series: 'brushwork_rpc_seconds_bucket{method="Stylize", le="2.5"}', values: 0+50x20}
      - {series: 'brushwork_rpc_seconds_bucket{method="Stylize", le="5.0"}', values: 0+60x20}
      - {series: 'brushwork_rpc_seconds_bucket{method="Stylize", le="+Inf"}', values: 0+60x20}
      - {series: brushwork_cache_errors_total, values: 0+1x20}
    promql_expr_test:
      - {expr: 'ALERTS{alertstate="firing"}', eval_time: 1m, exp_samples: []}
      - expr: 'count by (alertname) (ALERTS{alertstate="firing"})'
        eval_time: 20m
        exp_samples:
          - {labels: '{alertname="BrushworkServiceDown"}', value: 1}
          - {labels: '{alertname="BrushworkFailing"}', value: 1}
          - {labels: '{alertname="BrushworkOverloaded"}', value: 1}
          - {labels: '{alertname="BrushworkSlow"}', value: 1}
          - {labels: '{alertname="BrushworkCacheFailing"}', value: 1}
