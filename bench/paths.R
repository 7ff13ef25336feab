# The R half of paths.py: it judges admmhost's results, and sweeps glmnet's threshold.
suppressMessages(library(glmnet))
args <- setNames(as.list(commandArgs(TRUE)), c("command", "loss", "data", "folder", "standardize", "gap"))
family <- c(squared = "gaussian", logistic = "binomial")[[args$loss]]
standardize <- as.logical(args$standardize)
saved <- function(...) read.csv(file.path(args$folder, ...), check.names = FALSE)
say <- function(word, ...) {
  cat(word, sprintf("%.17g", c(...)), "\n")
  flush(stdout())
}

if (grepl(".csv", basename(args$data), fixed = TRUE)) {
  table <- read.csv(args$data, check.names = FALSE)
  y <- table$y
  x <- as.matrix(table[names(table) != "y"])
} else {
  part <- function(name) readBin(file.path(args$folder, name), "double", file.size(file.path(args$folder, name)) / 8)
  y <- part("y")
  x <- sparseMatrix(i = part("i"), j = part("j"), x = part("x"), dims = c(length(y), max(part("j"))))
  colnames(x) <- seq_len(ncol(x))
}

points <- saved("ours", paste0(args$command, ".csv"))
lambda <- points$mu

# A path that was cut short is infinitely bad at the values that it lacks.
objectives <- function(x, y, intercept, weights) {
  z <- sweep(as.matrix(x %*% weights), 2, intercept, "+")
  loss <- if (family == "gaussian") (z - y)^2 / 2 else -plogis(y * z, log.p = TRUE)
  deviation <- if (standardize) sqrt(pmax(colMeans(x^2) - colMeans(x)^2, 0)) else 1
  values <- colMeans(loss) + lambda[seq_along(intercept)] * colSums(abs(weights) * deviation)
  c(values, rep(Inf, length(lambda) - length(values)))
}

saved_objectives <- function(name) {
  if (args$command == "cv") {
    return(matrix(saved(name, "cv-fits.csv")$objective, length(lambda)))
  }
  w <- saved(name, "path-weights.csv")
  weights <- sparseMatrix(i = match(w$feature, colnames(x)), j = w$point, x = w$weight, dims = c(ncol(x), length(lambda)))
  as.matrix(objectives(x, y, saved(name, "path.csv")$intercept, weights))
}

# One column a fold, or a single one for a path. Gaps count both ways, in case best is not the best.
best <- saved_objectives("best")
worst_gap <- function(values, reference) max(abs(values - reference) / abs(reference))
say("admmhost", worst_gap(saved_objectives("ours"), best))

folds <- if (args$command == "cv") saved("ours", "cv-folds.csv")$fold else rep(0, length(y))
fit <- function(method, x, y, threshold, ...) {
  invisible(gc())
  began <- Sys.time()
  model <- method(x, y, family = family, lambda = lambda, standardize = standardize, ...,
                  control = list(thresh = threshold, maxit = 1e8, fdev = 0, devmax = 1))
  list(model = model, seconds = as.numeric(Sys.time() - began, units = "secs"))
}

# It stops at the first fold that misses.
attempt <- function(threshold) {
  gap <- seconds <- 0
  for (fold in seq_len(ncol(best))) {
    rows <- folds != fold
    result <- fit(glmnet, x[rows, ], y[rows], threshold)
    gap <- max(gap, worst_gap(objectives(x[rows, ], y[rows], result$model$a0, result$model$beta), best[, fold]))
    seconds <- seconds + result$seconds
    say("fitted", fold)
    if (gap > as.numeric(args$gap)) break
  }
  list(gap = gap, seconds = seconds)
}

for (threshold in signif(10^-seq(5, 17, by = 0.5), 1)) {
  tried <- attempt(threshold)
  if (tried$gap > as.numeric(args$gap)) {
    say("missed", threshold, tried$gap, tried$seconds)
    next
  }
  times <- if (args$command == "path") tried$seconds
  while (length(times) < 9 && sum(times) < 2) {
    timed <- if (args$command == "cv") fit(cv.glmnet, x, y, threshold, foldid = folds) else fit(glmnet, x, y, threshold)
    times <- c(times, timed$seconds)
    say("timed", timed$seconds)
  }
  say("reached", threshold, tried$gap, min(times))
  break
}
