# For `promtool test rules`. Each case has series that must fire and series that must not.
rule_files: [../../docs/alerts.yaml]
evaluation_interval: 1m
tests:
  - name: only drift that lasts
    interval: 1m
    input_series:
      - {series: 'kubectl_quota_state{namespace="a", quota="q", resource="pods", state="drift"}', values: 1x30}
      - {series: 'kubectl_quota_state{namespace="b", quota="q", resource="pods", state="drift"}', values: 1x6 stale}
      - {series: 'kubectl_quota_state{namespace="c", quota="q", resource="pods", state="changing"}', values: 1x30}
    alert_rule_test:
      - {alertname: QuotaDrift, eval_time: 5m, exp_alerts: []}
      - alertname: QuotaDrift
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: warning, namespace: a, quota: q, resource: pods, state: drift}
            exp_annotations: {summary: a/q stores a wrong pods}

  - name: nearly full, but neither a ban nor an inert key
    interval: 1m
    input_series:
      - {series: 'kubectl_quota_stored{namespace="a", quota="q", resource="pods"}', values: 9x80}
      - {series: 'kubectl_quota_hard{namespace="a", quota="q", resource="pods"}', values: 10x80}
      - {series: 'kubectl_quota_stored{namespace="roomy", quota="q", resource="pods"}', values: 8x80}
      - {series: 'kubectl_quota_hard{namespace="roomy", quota="q", resource="pods"}', values: 10x80}
      - {series: 'kubectl_quota_stored{namespace="ban", quota="q", resource="pods"}', values: 1x80}
      - {series: 'kubectl_quota_hard{namespace="ban", quota="q", resource="pods"}', values: 0x80}
      - {series: 'kubectl_quota_stored{namespace="a", quota="q", resource="count/pod"}', values: 1x80}
      - {series: 'kubectl_quota_hard{namespace="a", quota="q", resource="count/pod"}', values: 1x80}
      - {series: 'kubectl_quota_state{namespace="a", quota="q", resource="count/pod", state="inert"}', values: 1x80}
    alert_rule_test:
      - alertname: QuotaNearlyFull
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: warning, namespace: a, quota: q, resource: pods}
            exp_annotations: {summary: a/q has used 90% of pods}
      - alertname: QuotaKeyInert
        eval_time: 70m
        exp_alerts:
          - exp_labels: {severity: info, namespace: a, quota: q, resource: count/pod, state: inert}
            exp_annotations: {summary: count/pod in a/q limits nothing}

  - name: unchecked, except for Secrets
    interval: 1m
    input_series:
      - {series: 'kubectl_quota_state{namespace="a", quota="q", resource="pods", state="unchecked"}', values: 1x80}
      - {series: 'kubectl_quota_state{namespace="a", quota="q", resource="secrets", state="unchecked"}', values: 1x80}
      - {series: 'kubectl_quota_state{namespace="a", quota="q", resource="count/secrets", state="unchecked"}', values: 1x80}
    alert_rule_test:
      - alertname: QuotaUnchecked
        eval_time: 70m
        exp_alerts:
          - exp_labels: {severity: info, namespace: a, quota: q, resource: pods, state: unchecked}
            exp_annotations: {summary: pods in a/q cannot be counted}

  - name: one context is down, and later the metrics are gone
    interval: 1m
    input_series:
      - {series: 'kubectl_quota_up{context="east"}', values: 1x40}
      - {series: 'kubectl_quota_up{context="west"}', values: 0x40}
    alert_rule_test:
      - alertname: QuotaAuditFailing
        eval_time: 35m
        exp_alerts:
          - exp_labels: {severity: warning, context: west}
            exp_annotations: {summary: Quotas are not being audited in west}
      - alertname: QuotaAuditFailing
        eval_time: 80m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations: {summary: Quotas are not being audited}
