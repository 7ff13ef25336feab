objective:
  script: main.go
data:
  train: series.csv
params:
  mu: 0.1
