# How often lme4's Wald test finds that systems 0 and 1 differ, on the votes that study_power wrote.
# usage: Rscript lme4_power.R FILE...
#
# The model is the one that made the votes: each listener and each utterance has a normal effect on
# each system. A vote holds two of each, with opposite signs, so the design matrices are built here.
suppressMessages(library(lme4))

signed <- function(cluster, votes, systems) {
  cluster <- as.integer(factor(cluster)) - 1
  rows <- seq_len(nrow(votes))
  both <- sparseMatrix(
    i = c(cluster * systems + votes$a, cluster * systems + votes$b) + 1, j = c(rows, rows),
    x = rep(c(1, -1), each = nrow(votes))
  )
  both[rowSums(abs(both)) > 0, ]
}

differs <- function(votes) {
  systems <- max(votes$b) + 1
  votes$x <- sapply(seq_len(systems - 1), function(i) (votes$a == i) - (votes$b == i))
  control <- glmerControl(calc.derivs = FALSE, check.conv.singular = "ignore")
  model <- won ~ 0 + x + (1 | listener) + (1 | utterance)
  if (systems == 2) {
    fit <- glmer(model, votes, binomial, control)
  } else {
    effects <- lapply(votes[c("listener", "utterance")], signed, votes, systems)
    # Factors with as many levels stand in, and their matrices are then replaced.
    for (name in names(effects)) votes[[name]] <- rep_len(seq_len(nrow(effects[[name]])), nrow(votes))
    parts <- glFormula(model, votes, binomial, control = control)
    parts$reTrms$Zt <- do.call(rbind, effects[names(parts$reTrms$cnms)])
    deviance <- do.call(mkGlmerDevfun, parts)
    optimizeGlmer(deviance, calc.derivs = FALSE)
    deviance <- updateGlmerDevfun(deviance, parts$reTrms)
    best <- optimizeGlmer(deviance, stage = 2, calc.derivs = FALSE)
    fit <- mkMerMod(environment(deviance), best, parts$reTrms, parts$fr)
  }
  abs(fixef(fit)[[1]]) > qnorm(0.975) * sqrt(vcov(fit)[1, 1])
}

for (file in commandArgs(trailingOnly = TRUE)) {
  all <- read.csv(file)
  cat(sprintf("%-44s %.3f\n", basename(file), mean(sapply(split(all, all$test), differs))))
}
