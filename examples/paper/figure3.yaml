# Figure 3: the graph-guided fused lasso's test loss, for last iterates and ergodic means.
include: common.yaml
compare:
  title: "Figure 3: the graph-guided fused lasso"
  objectives: [fused.yaml]
  pairs:
    fused/mnist: {params.loss: softmax}
    fused/dna: {params.loss: softmax}
  figures: [test_loss, gap, nonzeros]
