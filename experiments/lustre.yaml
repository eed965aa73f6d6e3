# Lustre's LNet self-test, tuned by adaptive search. Put your NIDs into the script.
#   ibccsweep run lustre.yaml -o results --until 06:00
version: 1
name: lustre
site: ../configs/production.yaml

sweep:
  ccti_timer: {from: 2, to: 8192, times: 2}
  marking_rate: {from: 0, to: 80, step: 4}
  threshold: {from: 1, to: 15, step: 1}

workloads:
  - name: lnet
    command: [sh, "{{campaign_dir}}/congest.sh"]
    cleanup: [sh, "{{campaign_dir}}/end-session.sh"]
    user: root
    parser: lst
    timeout: 2m

baselines: [cc-off, current]
search: {method: adaptive, budget: 100, seed: 1}
objective:
  maximize: lnet_victim_read_gbps
  subject_to:
    - lnet_hotspot_read_gbps >= 0.9 * baseline_lnet_hotspot_read_gbps
