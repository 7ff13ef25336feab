objective:
  script: main.go
data:
  train: measurements.csv
