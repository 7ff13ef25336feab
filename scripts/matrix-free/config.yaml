objective:
  script: main.go
data:
  train: day.csv
params:
  mu: 0.02
