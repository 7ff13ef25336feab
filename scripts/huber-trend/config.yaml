objective:
  script: main.go
data:
  train: signal.csv
params:
  mu: 0.05
  delta: 0.5
