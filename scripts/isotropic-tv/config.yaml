objective:
  script: main.go
data:
  train: noisy.png
params:
  mu: 0.1
