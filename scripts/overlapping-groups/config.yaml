objective:
  script: main.go
data:
  train: ../../examples/data/diabetes.csv
  standardize: true
params:
  mu: 8
  groups: age sex; bmi bp s5; s1 s2 s4; s3 s4 s5; s5 s6
