objective:
  script: main.go
data:
  train: returns.csv
  target: index
  intercept: false
params:
  total: 1
