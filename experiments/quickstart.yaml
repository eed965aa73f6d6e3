# Four senders overload h5. The flow from h1 to h4 shares only the link between the switches with
# them, and still falls to a sixth of its 16 Gb/s. Which settings give it back?
#   ibccsweep run quickstart.yaml -o screen
#   ibccsweep run quickstart.yaml -o rehearsal --site ../configs/emulated.yaml --from screen --top 3
version: 1
name: quickstart
site: ../configs/model.yaml

settings: {cct: mellanox-default, threshold: 12}

sweep:
  marking_rate: [0, 2]
  ccti_timer: [4, 8, 12, 16, 32, 64]

workloads:
  - name: hotspot
    duration: 10s
    flows:
      victim: {from: h1, to: h4}
      senders: {from: [h2, h3, h6, h7], to: h5}

# The victim's rate, but not at the price of starving any of the four.
objective:
  maximize: min(victim_gbps, 4 * senders_min_gbps)
