objective:
  script: main.go
data:
  train: ../../examples/data/diabetes.csv
  standardize: true
params:
  mu: 2
  tau: 0.9
