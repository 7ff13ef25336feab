# Give this after a figure's file, for fewer seeds, passes and trials on the two large data sets.
compare:
  datasets:
    covertype: &less
      compare.seeds: 2
      solver.max_passes: 36
      tune: {beta: [1e-4, 1e-2], lipschitz: [0.002, 0.01, 0.05, 0.2], rho: [1, 1.1], final_passes: 18}
    mnist: *less
compare.datasets.mnist.compare.reference_tol: 1e-5
