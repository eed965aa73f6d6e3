# A first DCQCN campaign for a fabric under UFM. Each trial restarts UFM, so it has only four points.
# The first command rehearses it with a script in UFM's place, on the dump dcqcn.topo or on your own.
#   ibccsweep emulate dcqcn.topo -- sh -c 'sh rehearsal-ufm.sh && ibccsweep run ufm.yaml --site ufm-rehearsal.yaml -o rehearsal --yes'
#   ibccsweep doctor ufm.yaml
#   ibccsweep run ufm.yaml -o results --for 2h
version: 1
name: ufm
site: ../configs/ufm-site.yaml

sweep:
  mark_percent: [25, 100]
  rpg_time_reset: [100us, 300us]

workloads:
  - {name: hotspot, pattern: victim, duration: 20s}

baselines: [cc-off, current]   # `current` is what the fabric has today

objective:
  maximize: victim_gbps
  subject_to:
    - contributors_gbps >= 0.9 * baseline_contributors_gbps
