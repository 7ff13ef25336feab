# The lasso. Rows have unit length, so L2 = 1 is its exact bound.
objective.plugin: lasso
params: {loss: squared, mu: 1e-5}
solver.lipschitz: 1
