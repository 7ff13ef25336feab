objective:
  script: main.go
data:
  train: returns.csv
  matrix: true
params:
  gamma: 10
