# Prometheus alert rules for `kubectl quota -A -o prometheus`, run at least every 10 minutes.
groups:
  - name: kubectl-quota
    rules:
      # The controller recounts every 5 minutes, so drift that lasts is drift that it cannot clear.
      - alert: QuotaDrift
        expr: kubectl_quota_state{state="drift"}
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.namespace }}/{{ $labels.quota }} stores a wrong {{ $labels.resource }}"

      # Stored usage, not the recount, decides what is refused. A limit of 0 is a ban.
      - alert: QuotaNearlyFull
        expr: >
          kubectl_quota_stored / (kubectl_quota_hard > 0) >= 0.9
          unless ignoring (state) kubectl_quota_state{state="inert"}
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: >-
            {{ $labels.namespace }}/{{ $labels.quota }} has used
            {{ $value | humanizePercentage }} of {{ $labels.resource }}

      - alert: QuotaKeyInert
        expr: kubectl_quota_state{state="inert"}
        for: 1h
        labels: {severity: info}
        annotations:
          summary: "{{ $labels.resource }} in {{ $labels.namespace }}/{{ $labels.quota }} limits nothing"

      # The role in rbac.yaml may not list Secrets. If yours may, drop the second matcher.
      - alert: QuotaUnchecked
        expr: kubectl_quota_state{state="unchecked", resource!~"(count/)?secrets"}
        for: 1h
        labels: {severity: info}
        annotations:
          summary: "{{ $labels.resource }} in {{ $labels.namespace }}/{{ $labels.quota }} cannot be counted"

      - alert: QuotaAuditFailing
        expr: kubectl_quota_up == 0 or absent(kubectl_quota_up)
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: "Quotas are not being audited{{ with $labels.context }} in {{ . }}{{ end }}"
