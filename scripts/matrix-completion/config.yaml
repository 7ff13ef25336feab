objective:
  script: main.go
data:
  train: matrix.csv
  matrix: true
