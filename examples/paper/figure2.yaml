# Figure 2: the lasso's test loss, for last iterates and ergodic means.
include: common.yaml
compare:
  title: "Figure 2: the lasso"
  objectives: [lasso.yaml]
  figures: [test_loss, gap, nonzeros]
