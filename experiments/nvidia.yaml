# The parameters of a PPCC algorithm under NVIDIA's OpenSM, through a policy template of your own.
# For DCQCN, which is simulated and read back, take the template dcqcn instead.
# This has not been tried against NVIDIA's OpenSM, and the values are placeholders, not advice.
#   ibccsweep generate nvidia.yaml --base /etc/opensm/opensm.conf -o variants
#   ibccsweep run nvidia.yaml -o results
version: 1
name: nvidia
site: ../configs/nvidia-site.yaml

settings:
  opensm_mlnx_congestion_control: 2   # 2 enables; the cc-off baseline runs with 1, which disables
  opensm_ppcc_algo_dir: /etc/opensm/ppcc_algo_dir
  var_algo_file: my-algorithm         # a profile in that directory
  var_bw_g: 400

sweep:
  var_alpha: [1966, 3932, 7864]

workloads:
  - {name: hotspot, pattern: victim, duration: 20s}

repeats: 3
baselines: [cc-off, current]
objective:
  maximize: victim_gbps
  subject_to:
    - contributors_gbps >= 0.9 * baseline_contributors_gbps
