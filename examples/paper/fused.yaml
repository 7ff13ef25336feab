# The graph-guided fused lasso, on a graph from sparse inverse covariance selection.
objective.plugin: fusedlasso
params: {loss: logistic, mu: 1e-5, graph: estimate, alpha: 0.1}
