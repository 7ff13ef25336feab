objective:
  script: main.go
data:
  train: regression.csv
params:
  mu: 0.3
