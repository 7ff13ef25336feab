# Fits the problem that r_peers.py wrote into this folder, once for each tolerance on standard input.
# Each answer is the file `solutions`, and then a line with the wall and CPU seconds.
s <- dget("settings")
suppressMessages({
  library(Matrix)
  library(s$package, character.only = TRUE)
})
numbers <- function(name, type = "double") readBin(name, type, file.size(name) / 4)
y <- drop(matrix(numbers("y"), s$rows))
lambda <- numbers("lambda")
x <- if (file.exists("index")) {
  sparseMatrix(numbers("index", "integer"), p = numbers("start", "integer"), x = numbers("values"),
               dims = c(s$rows, s$features), index1 = FALSE)
} else matrix(numbers("values"), s$rows)

solve_to <- function(tol) {
  if (s$package == "gglasso") {
    groups <- s$features / s$group
    return(gglasso(x, y, rep(seq_len(groups), each = s$group), if (s$family == "gaussian") "ls" else "logit",
                   lambda = lambda, pf = rep(1, groups), eps = tol))
  }
  glmnet(x, y, s$family, alpha = s$alpha, lambda = lambda, standardize = FALSE,
         lower.limits = if (s$nonnegative) 0 else -Inf,
         control = list(thresh = tol, maxit = 1e8, fdev = 0, devmax = 1))
}

# A path that stopped early keeps its last solution.
last_columns <- function(w) as.vector(w[, pmin(tail(seq_along(lambda), s$kept), ncol(w))])

input <- file("stdin", "r")
while (length(line <- readLines(input, 1))) {
  gc()
  cpu <- proc.time()
  wall <- Sys.time()
  fit <- solve_to(as.numeric(line))
  seconds <- c(as.numeric(Sys.time() - wall, units = "secs"), sum((proc.time() - cpu)[1:2]))
  outputs <- coef(fit)
  if (!is.list(outputs)) outputs <- list(outputs)
  writeBin(unlist(lapply(outputs, last_columns), use.names = FALSE), "solutions")
  cat(seconds, "\n")
}
