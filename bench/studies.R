# Cross-validates three of R's study tables with admmhost and with cv.glmnet, on the same folds, penalties and coding.
#
#   Rscript bench/studies.R ADMMHOST
#
# Each table is saved by write.csv, and goes to admmhost in one command. It needs glmnet 5, survival and MASS.
# It fails unless both choose the same penalties, with scores and weights that agree to `within`.
suppressMessages(library(glmnet))
admmhost <- commandArgs(TRUE)[1]
within <- 1e-4
data("Insurance", package = "MASS")

# glmnet's side of admmhost's coding: the complete rows, and an indicator for every level.
indicators <- function(table) {
  columns <- lapply(names(table), function(name) {
    values <- table[[name]]
    if (is.numeric(values)) {
      return(matrix(values, dimnames = list(NULL, name)))
    }
    levels <- unique(as.character(values))
    matrix(1 * outer(as.character(values), levels, "=="), length(values), dimnames = list(NULL, paste0(name, "=", levels)))
  })
  do.call(cbind, columns)
}

compare <- function(name, table, settings, others, metric, response, offset = function(rows) NULL, ...) {
  folder <- tempfile()
  file <- tempfile(fileext = ".csv")
  write.csv(table, file)
  settings <- c(settings, "data.standardize=true", "solver.tol=1e-10", paste0("cv.metric=", metric))
  stopifnot(system2(admmhost, c("cv --plugin lasso --quiet --data", file, "--out", folder, paste("--set", shQuote(settings))), stdout = FALSE) == 0)
  saved <- function(name) read.csv(file.path(folder, name), check.names = FALSE)
  ours <- saved("cv.csv")
  rows <- na.omit(table)
  # Centring changes no weight, and glmnet's Cox fits do not converge without it.
  x <- scale(indicators(rows[!names(rows) %in% others]), scale = FALSE)
  theirs <- cv.glmnet(x, response(rows), offset = offset(rows), lambda = ours$mu, foldid = saved("cv-folds.csv")$fold, ...,
                      type.measure = c(deviance = "deviance", c_index = "C")[[metric]], control = list(thresh = 1e-14, maxit = 1e6, fdev = 0))
  best <- if (metric == "deviance") which.min(ours[[metric]]) else which.max(ours[[metric]])
  simplest <- which(abs(ours[[metric]] - ours[[metric]][best]) <= ours$standard_error[best])[1]
  # The levels' weights need not be unique, so the margins are compared, about their mean.
  weights <- saved("weights.csv")
  margins <- scale(x[, weights[[1]], drop = FALSE] %*% weights[[2]] - x %*% tail(as.vector(coef(theirs, s = ours$mu[best])), ncol(x)), scale = FALSE)
  errors <- c(score = max(abs(ours[[metric]] / theirs$cvm - 1)), error = max(abs(ours$standard_error - theirs$cvsd) / theirs$cvm), margins = max(abs(margins)))
  same <- all(c(best, simplest) == theirs$index)
  cat(sprintf("%-10s %-9s best mu %.5g and %.5g, 1se %.5g and %.5g; scores differ by %.1e, standard errors by %.1e, margins by %.1e\n",
              name, metric, ours$mu[best], theirs$lambda.min, ours$mu[simplest], theirs$lambda.1se, errors[1], errors[2], errors[3]))
  same && all(errors <= within)
}

cox <- function(name, table, metric, ...) {
  compare(name, table, c("params.loss=cox", "data.target=[time,status]", "data.missing=drop", ...), c("id", "time", "status"), metric,
          function(rows) survival::Surv(rows$time, rows$status == 2), family = "cox", cox.ties = "efron")
}

agreed <- c(
  sapply(c("deviance", "c_index"), function(metric) c(cox("pbc", survival::pbc, metric, "data.positive=2"), cox("lung", survival::lung, metric))),
  compare("Insurance", Insurance, c("params.loss=poisson", "data.target=Claims", "data.offset=log(Holders)", "data.categorical=District"),
          c("Claims", "Holders"), "deviance", function(rows) rows$Claims, function(rows) log(rows$Holders), family = "poisson")
)
quit(status = !all(agreed))
