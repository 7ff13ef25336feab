objective:
  script: main.go
data:
  train: samples.csv
  matrix: true
params:
  mu: 0.2
