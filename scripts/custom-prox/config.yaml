objective:
  script: main.go
data:
  train: ../../examples/data/diabetes.csv
  standardize: true
params:
  mu: 3
  knee: 10
