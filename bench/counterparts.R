# The side of counterparts.py that is in R. It prints a name and its numbers on each line.
suppressMessages({
  library(glmnet)
  library(gglasso)
})
d <- read.csv("table.csv")
x <- as.matrix(d[, 1:6])
survival <- survival::Surv(d$time, d$event)
tight <- list(thresh = 1e-16, maxit = 1e8, epsnr = 1e-14, mxitnr = 1000)

say <- function(name, numbers) writeLines(paste(c(name, sprintf("%.15g", numbers)), collapse = ","))

fit <- function(name, y, ...) {
  beta <- glmnet(x, y, lambda = 0.05, control = tight, ...)$beta
  say(name, if (is.list(beta)) t(sapply(beta, as.vector)) else as.vector(beta))
}
fit("gaussian", d$y)
fit("gaussian alpha", d$y, alpha = 0.3)
fit("binomial alpha", d$label, family = "binomial", alpha = 0.3)
fit("binomial counts", cbind(1 - d$share, d$share) * d$trials, family = "binomial")
fit("multinomial", d$kind, family = "multinomial", alpha = 0.3)
fit("poisson offset", d$count, family = "poisson", offset = d$offset, alpha = 0.3)
fit("Gamma", d$cost, family = Gamma(link = "log"), alpha = 0.3)
fit("cox", survival, family = "cox", cox.ties = "efron", alpha = 0.3)
fit("weights", d$y, weights = d$trials)
fit("no intercept", d$label, family = "binomial", intercept = FALSE)
fit("penalty.factor", d$y, penalty.factor = c(0, 3, 0.5, 1, 1, Inf))
fit("limits", d$y, lower.limits = c(-Inf, -0.1, rep(-Inf, 4)), upper.limits = c(0.2, rep(Inf, 5)))
fit("mgaussian", cbind(d$y, d$y2), family = "mgaussian")
fit("grouped multinomial", d$kind, family = "multinomial", type.multinomial = "grouped")
say("gglasso", gglasso(x, d$y, group = c(1, 1, 2, 2, 2, 3), lambda = 0.05, eps = 1e-16)$beta)

score <- function(name, y, measure, ...) {
  cv <- cv.glmnet(x, y, foldid = d$fold, lambda = c(0.1, 0.02), type.measure = measure, control = tight, ...)
  say(name, c(cv$cvm, cv$cvsd))
}
score("deviance gaussian", d$y, "deviance")
score("mse", d$count, "mse", family = "poisson")
score("mae", d$y, "mae")
score("deviance binomial", d$label, "deviance", family = "binomial")
score("class", d$label, "class", family = "binomial")
score("auc", d$label, "auc", family = "binomial")
score("deviance poisson", d$count, "deviance", family = "poisson", offset = d$offset)
score("deviance cox", survival, "deviance", family = "cox", cox.ties = "efron")
score("C", survival, "C", family = "cox", cox.ties = "efron")
