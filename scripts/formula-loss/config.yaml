objective:
  script: main.go
data:
  train: ../../examples/data/concrete.csv
  standardize: true
params:
  mu: 0.05
  scale: 5
