# Figure 4: multitask learning. MNIST stands in for the paper's ImageNet features.
include: common.yaml
objective.plugin: multitask
params: {loss: softmax, mu1: 1e-4, mu2: 1e-5}
solver.batch: 2000
compare:
  title: "Figure 4: multitask learning"
  only: [mnist]
  figures: [gap/steps, test_error/steps, gap, nonzeros, rank]
