objective:
  script: main.go
data:
  train: ../../examples/data/digits.csv.gz
  positive: [8]
params:
  gamma: 0.01
  nu: 0.01
  graph: grid:8x8
