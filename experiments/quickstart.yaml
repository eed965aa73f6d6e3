# Four senders overload h5. The flow from h1 to h4 shares only the link between the switches with
# them, and still falls to a sixth of its 16 Gb/s. Which settings give it back?
#   ibccsweep run quickstart.yaml -o results
#   ibccsweep best results
version: 1
name: quickstart
site: ../configs/laptop.yaml   # the fabric; --site names another

# What stays fixed. `ibccsweep plan` lists every parameter with its value.
settings: {cct: mellanox-default, threshold: 12}

# Every combination is a point. An axis may also be a range: {from: 2, to: 128, times: 2}
sweep:
  marking_rate: [0, 1]
  ccti_timer: [4, 8, 12, 16, 32, 64]

# What each trial runs: flows, a pattern or any command.
workloads:
  - name: hotspot
    duration: 10s
    flows:
      victim: {from: h1, to: h4}
      senders: {from: [h2, h3, h6, h7], to: h5}

# The victim's rate, but not at the price of starving any of the four.
objective:
  maximize: min(victim_gbps, 4 * senders_min_gbps)
