# Figure 4 on features of a network's last layer: generated ones, or your own. README.md says how to get them.
objective.plugin: multitask
params: {loss: softmax, mu1: 1e-4, mu2: 1e-5}
data.intercept: false
solver: {batch: 2000, max_passes: 30}
compare:
  title: "Figure 4: multitask learning"
  data_dir: data
  only: [generated-small]
  solvers: [acc-sadmm, stoc-admm, opt-admm, svrg-admm, sag-admm]
  seeds: 1
  reference_tol: 1e-6
  figures: [gap/steps, test_error/steps, gap, nonzeros, rank]
  datasets:
    generated-small:
      data: {train: layer-small/X.npy, labels: layer-small/y.npy, test: layer-small/X_test.npy, test_labels: layer-small/y_test.npy}
      params.mu2: 3e-3 # which lowers the rank
    generated:
      data: {train: layer/X.npy, labels: layer/y.npy, test: layer/X_test.npy, test_labels: layer/y_test.npy}
    imagenet:
      data: {train: imagenet/X.npy, labels: imagenet/y.npy, test: imagenet/X_test.npy, test_labels: imagenet/y_test.npy}
# These suit features whose root mean square is about 1.
tune: {enabled: true, beta: [1e-3, 1e-2], lipschitz: [0.2, 0.5, 1], rho: [1, 1.1], sigma: [1e-6, 1e-2], passes: 6, final_passes: 6}
