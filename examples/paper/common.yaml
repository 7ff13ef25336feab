# What all of the paper's experiments share. README.md says where to get the data.
compare:
  data_dir: data
  datasets:
    a9a:
      data: {train: a9a.gz, test: a9a.t.gz}
    covertype:
      data: {train: covtype.csv.gz, positive: [2]}
      compare.holdout: 0.1
    mnist:
      data:
        train: mnist/train-images-idx3-ubyte.gz
        labels: mnist/train-labels-idx1-ubyte.gz
        test: mnist/t10k-images-idx3-ubyte.gz
        test_labels: mnist/t10k-labels-idx1-ubyte.gz
        one_hot: true
      compare.reference_tol: 1e-6
    dna:
      data: {train: dna.scale.gz, test: dna.scale.t.gz, one_hot: true}
  solvers: [acc-sadmm, stoc-admm, opt-admm, svrg-admm, sag-admm]
  seeds: 5
data:
  normalize: rows
  intercept: false
solver:
  batch: 100
  max_passes: 60
tune:
  enabled: true
