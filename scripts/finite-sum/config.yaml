objective:
  script: main.go
data:
  train: matches.csv
  target: loser
params:
  l2: 0.01
