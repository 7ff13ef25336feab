# The paper's five methods on two problems, with the handwritten digits in data/.
compare:
  title: Stochastic ADMM on handwritten digits
  objectives:
    fused:
      objective.plugin: fusedlasso
      params: {loss: logistic, mu: 1e-5, graph: "grid:8x8"}
      data.positive: [0, 2, 4, 6, 8]
    multitask:
      objective.plugin: multitask
      params: {mu1: 1e-4, mu2: 1e-3}
  datasets:
    digits: data/digits.csv.gz
  solvers: [acc-sadmm, stoc-admm, opt-admm, svrg-admm, sag-admm]
  seeds: 3
  holdout: 0.2
data:
  normalize: rows
solver:
  max_passes: 150
  batch: 20
tune:
  enabled: true
  beta: [1e-5, 1e-4, 1e-3]
  lipschitz: [0.01, 0.02, 0.05, 0.1, 0.2]
  final_passes: 30
