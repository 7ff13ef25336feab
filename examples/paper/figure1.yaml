# Figure 1: the objective gap with L2 fixed at 0.01. The lasso diverges there, so it is also run at L2 = 1.
include: common.yaml
compare:
  title: "Figure 1: objective gap at a fixed L2"
  objectives:
    lasso (L2 = 0.01): {include: lasso.yaml, solver.lipschitz: 0.01}
    lasso (L2 = 1): lasso.yaml
    fused (L2 = 0.01): {include: fused.yaml, solver.lipschitz: 0.01}
  pairs:
    fused (L2 = 0.01)/mnist: {params.loss: softmax}
  only: [a9a, mnist]
  figures: [gap]
  ergodic: false
