# Table 1: each solver's memory on the lasso. One epoch is enough to count it.
include: common.yaml
compare:
  title: "Table 1: memory"
  objectives: [lasso.yaml]
  seeds: 1
  figures: [gap]
solver.max_passes: 3
tune.enabled: false
