# Values for the prometheus-adapter chart, which hands the autoscalers their two metrics.
rules:
  custom:
    - seriesQuery: '{__name__=~"pod:brushwork_(queue|latency):.*"}'
      resources: {overrides: {namespace: {resource: namespace}, pod: {resource: pod}}}
      name: {matches: "^pod:(brushwork_[a-z]+):.*$", as: "${1}"}
      metricsQuery: "max by (<<.GroupBy>>) (<<.Series>>{<<.LabelMatchers>>})"
