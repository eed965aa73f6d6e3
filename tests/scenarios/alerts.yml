# For `promtool test rules`: each alert of the monitoring examples fires when it should, and no sooner.
rule_files: [../../templates/monitoring/ibccsweep.rules.yml]
evaluation_interval: 1m
tests:
  - name: a fabric that is congested, drifts and cannot be seen
    interval: 1m
    input_series:
      - {series: 'ibccsweep_cc_drifted_ports{instance="sm"}', values: 2+0x70}
      - {series: 'ibccsweep_cc_inspected_timestamp_seconds{instance="sm"}', values: 0+60x70}
      - {series: 'ibccsweep_hotspots_timestamp_seconds{instance="sm"}', values: 0+60x70}
      - {series: 'ibccsweep_hotspots_watched_seconds{instance="sm"}', values: 280+0x70}
      - {series: 'ibccsweep_hotspots_congested_seconds{instance="sm"}', values: 210+0x70}
      - {series: 'ibccsweep_hotspots_state{instance="sm",state="unknown"}', values: 1+0x70}
      - {series: 'ibccsweep_hotspots_job_caused_seconds{instance="sm",job_id="7",user="bob",job_name="cfd"}', values: 2800+0x70}
      - {series: 'ibccsweep_hotspots_job_caused_seconds{instance="sm",job_id="8",user="eve",job_name="md"}', values: 280+0x70}
    promql_expr_test:
      - {expr: 'ALERTS{alertstate="firing"}', eval_time: 14m, exp_samples: []}
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 65m
        exp_samples:
          - {labels: '{alertname="InfiniBandCongestionControlDrift"}', value: 1}
          - {labels: '{alertname="InfiniBandCongested"}', value: 1}
          - {labels: '{alertname="InfiniBandJobHoldsUpOthers"}', value: 1}
          - {labels: '{alertname="InfiniBandCongestionUnknown"}', value: 1}
    alert_rule_test:
      - eval_time: 16m
        alertname: InfiniBandJobHoldsUpOthers
        exp_alerts:
          - exp_labels: {severity: warning, instance: sm, job_id: "7", user: bob, job_name: cfd}
            exp_annotations:
              summary: Job 7 of bob holds up 10 adapters of others
              description: ibccsweep_hotspots_job_suffered_seconds names the jobs that suffer.

  - name: a healthy fabric, whose timers stop after half an hour
    interval: 1m
    input_series:
      - {series: 'ibccsweep_cc_drifted_ports{instance="sm"}', values: 0+0x70}
      - {series: 'ibccsweep_cc_inspected_timestamp_seconds{instance="sm"}', values: 0+60x30 1800+0x40}
      - {series: 'ibccsweep_hotspots_timestamp_seconds{instance="sm"}', values: 0+60x30 1800+0x40}
      - {series: 'ibccsweep_hotspots_watched_seconds{instance="sm"}', values: 280+0x70}
      - {series: 'ibccsweep_hotspots_congested_seconds{instance="sm"}', values: 20+0x70}
      - {series: 'ibccsweep_hotspots_state{instance="sm",state="unknown"}', values: 0+0x70}
    promql_expr_test:
      - {expr: ALERTS, eval_time: 45m, exp_samples: []}
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 65m
        exp_samples:
          - {labels: '{alertname="InfiniBandCongestionControlNotInspected"}', value: 1}
          - {labels: '{alertname="InfiniBandCongestionNotWatched"}', value: 1}
