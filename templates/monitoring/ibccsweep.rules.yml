# Prometheus alerts on the metrics that ibccsweep-inspect.service writes every five minutes.
# Name this file under rule_files in prometheus.yml. Silence the alerts while a sweep runs.
groups:
  - name: ibccsweep
    rules:
      - alert: InfiniBandCongestionControlDrift
        expr: ibccsweep_cc_drifted_ports > 0
        for: 15m  # a host that reboots is back by then
        labels: {severity: warning}
        annotations:
          summary: "{{ $value }} InfiniBand ports do not hold the CC settings of opensm.conf"
          description: >-
            ibccsweep_cc_drifted_fields names up to 20 of them, and ibccsweep_cc_ports tells
            those that differ from those that do not answer. For each field, run
            `ibccsweep inspect` on {{ $labels.instance }}.

      - alert: InfiniBandCongestionControlNotInspected
        expr: >-
          time() - ibccsweep_cc_inspected_timestamp_seconds > 1200
          or absent(ibccsweep_cc_inspected_timestamp_seconds)
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: The CC settings of the InfiniBand ports are no longer being inspected
          description: See `journalctl -u ibccsweep-inspect` on the subnet manager's host.
