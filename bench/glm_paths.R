# The R half of glm_paths.py: one path by glmnet, saved with its intercepts first. It prints the seconds.
suppressMessages(library(glmnet))
args <- setNames(as.list(commandArgs(TRUE)), c("folder", "loss", "rows", "columns", "threshold"))
part <- function(name) readBin(file.path(args$folder, name), "double", file.size(file.path(args$folder, name)) / 8)
rows <- as.integer(args$rows)
columns <- as.integer(args$columns)
threshold <- as.numeric(args$threshold)
x <- part("x")
x <- if (length(x) == rows * columns) {
  matrix(x, rows)
} else {
  sparseMatrix(i = rep(seq_len(rows), each = length(x) / rows), j = x + 1, x = 1, dims = c(rows, columns))
}
y <- if (args$loss == "cox") survival::Surv(part("y")[seq_len(rows)], part("y")[-seq_len(rows)]) else part("y")
family <- list(squared = "gaussian", poisson = "poisson", cox = "cox", gamma = Gamma("log"))[[args$loss]]
fit <- function(lambda) {
  glmnet(x, y, family = family, lambda = lambda, cox.ties = "efron",
         control = list(thresh = threshold, epsnr = 10 * threshold, maxit = 1e8, fdev = 0, devmax = 1))
}
lambda <- part("lambda")
invisible(fit(lambda[1:2])) # which loads its code
cat("ready\n")
flush(stdout())
seconds <- system.time(model <- fit(lambda))[["elapsed"]]
writeBin(as.vector(rbind(if (is.null(model$a0)) 0 else model$a0, as.matrix(model$beta))), file.path(args$folder, "path"))
cat(seconds, "\n")
