# Prometheus alerts on the metrics that the two services write every five minutes, with a group for each.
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

  - name: ibccsweep-hotspots
    rules:
      - alert: InfiniBandCongested
        expr: ibccsweep_hotspots_congested_seconds / ibccsweep_hotspots_watched_seconds > 0.5
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: "The InfiniBand fabric has a hotspot for {{ $value | humanizePercentage }} of the time"
          description: ibccsweep_hotspots_root_seconds names the ports where it starts.

      - alert: InfiniBandJobHoldsUpOthers
        # The value is the mean number of other jobs' adapters that it holds up.
        expr: >-
          ibccsweep_hotspots_job_caused_seconds
          / ignoring (job_id, user, job_name) group_left ibccsweep_hotspots_watched_seconds > 4
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "Job {{ $labels.job_id }} of {{ $labels.user }} holds up {{ $value | humanize }} adapters of others"
          description: ibccsweep_hotspots_job_suffered_seconds names the jobs that suffer.

      - alert: InfiniBandCongestionUnknown
        expr: ibccsweep_hotspots_state{state="unknown"} == 1
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: The counters do not show whether the InfiniBand fabric is congested
          description: For the reason, run `ibccsweep hotspots` on {{ $labels.instance }}.

      - alert: InfiniBandCongestionNotWatched
        expr: >-
          time() - ibccsweep_hotspots_timestamp_seconds > 1200
          or absent(ibccsweep_hotspots_timestamp_seconds)
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: The InfiniBand fabric is no longer being watched for congestion
          description: See `journalctl -u ibccsweep-hotspots`.
