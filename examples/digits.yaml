# Classify 8 × 8 images of handwritten digits, with sparse weights of low rank.
objective:
  plugin: multitask
params:
  mu1: 1e-4
  mu2: 1e-3
data:
  train: data/digits.csv.gz
  normalize: rows
