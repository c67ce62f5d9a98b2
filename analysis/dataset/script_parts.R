as_number <- function(x) if (is.numeric(x)) x else suppressWarnings(as.numeric(as.character(x)))

read_text <- function(path) {
  cells <- read.csv(path, colClasses = "character", na.strings = "", check.names = FALSE, encoding = "UTF-8")
  names(cells)[1] <- sub("^[^a-z]+", "", names(cells)[1], useBytes = TRUE) # a byte-order mark
  unescape <- function(text) sub("^'('*[-=+@[:space:]])", "\\1", text) # a guard against spreadsheet formulas
  setNames(list2DF(lapply(cells, unescape)), unescape(names(cells)))
}

give_type <- function(cells, name, level, values) {
  if (level == "time") return(as.POSIXct(cells, "UTC", format = "%Y-%m-%dT%H:%M:%OSZ"))
  if (level == "text") return(cells)
  flags <- c(yes = 1, no = 0, y = 1, n = 0, true = 1, false = 0, t = 1, f = 0)
  numbers <- as.numeric(ifelse(tolower(cells) %in% names(flags), flags[tolower(cells)], as_number(cells)))
  is_code <- level == "nominal" && !(any(!is.na(numbers)) && all(numbers %in% c(0, 1, NA)))
  is_name <- grepl("^(arm_|within_)|^(participant|stimulus|original|family|model|transform)$", name)
  if (!is_name && !is_code && identical(is.na(numbers), is.na(cells))) return(numbers)
  levels <- union(na.omit(sub(" = .*", "", strsplit(values, "\n")[[1]])), sort(unique(cells), method = "radix"))
  factor(cells, levels[order(!levels %in% c("none", "control"))])
}

read_table <- function(name, path = name) {
  cells <- read_text(path)
  about <- codebook[match(paste(name, names(cells)), paste(codebook$file, codebook$column)), ]
  list2DF(Map(give_type, cells, names(cells), about$level, about$values))
}

spell_as_in <- function(x, values) ifelse(values %in% as.character(x), values, tolower(values))

is_among <- function(x, values) ifelse(is.na(x), NA, x %in% if (is.numeric(x)) values else spell_as_in(x, values))

# Compared with the reference that is given, or with none or control, or else with the first in order.
as_category <- function(x, reference = NULL) {
  levels <- unique(as.character(x))
  rank <- if (!anyNA(as_number(levels))) order(as_number(levels)) else
    order(!tolower(levels) %in% c("none", "control"), !grepl("control", tolower(levels)), levels, method = "radix")
  factor(as.character(x), union(spell_as_in(x, reference), levels[rank]))
}

as_term <- function(x) if (is.numeric(x)) x else as_category(x)

as_groups <- function(columns) factor(do.call(paste, c(unname(as.list(columns)), sep = "\r")))

# Leaves out rows that a fixed effect explains whole: those alone in it, or in a logit all with one outcome.
drop_idle <- function(rows, effects, outcome = NULL) {
  values <- if (is.null(outcome)) seq_len(nrow(rows)) else rows[[outcome]]
  count <- function(effect) ave(values, as_groups(rows[effect]), FUN = function(x) length(unique(x)))
  is_idle <- Reduce(`|`, lapply(effects, function(effect) count(effect) == 1))
  if (any(is_idle)) drop_idle(rows[!is_idle, ], effects, outcome) else rows
}

# CR1, with t on the smaller number of clusters minus one. `count` is the number of parameters.
cluster_errors <- function(model, rows, clusters, count = model$rank) {
  x <- model.matrix(model)[, !is.na(coef(model)), drop = FALSE]
  weights <- if (is.null(model$weights)) 1 else model$weights
  bread <- solve(crossprod(x * sqrt(weights)))
  groups <- lapply(clusters, function(cluster) as_groups(rows[cluster]))
  sum_up <- function(by) crossprod(rowsum(x * weights * model$residuals, by))
  meat <- Reduce(`+`, lapply(groups, sum_up)) - if (length(groups) == 2) sum_up(as_groups(groups)) else 0
  df <- min(sapply(groups, nlevels)) - 1
  variances <- diag(bread %*% meat %*% bread) * (df + 1) / df * (nrow(x) - 1) / (nrow(x) - count)
  list(model = model, table = data.frame(term = colnames(x), estimate = coef(model)[colnames(x)], se = sqrt(variances), df))
}

ordinary_errors <- function(model, rows, clusters, count = model$rank) {
  terms <- coef(summary(model))
  df <- nobs(model) - count
  scale <- if (inherits(model, "glm")) 1 else sqrt(model$df.residual / df)
  list(model = model, table = data.frame(term = rownames(terms), estimate = terms[, 1], se = terms[, 2] * scale, df))
}

fit_binary <- function(formula, rows, link) glm(formula, binomial(link), rows, control = list(epsilon = 1e-12, maxit = 100))

# Least squares after taking out the fixed effects.
fit_within <- function(formula, data, rows, effects) {
  both <- cbind(model.response(model.frame(formula, data)), model.matrix(formula, data)[, -1, drop = FALSE])
  repeat {
    before <- both
    for (effect in effects) both <- both - apply(both, 2, ave, as_groups(rows[effect]))
    if (max(abs(both - before)) < 1e-11) break
  }
  x <- both[, -1, drop = FALSE] * rep(colSums(both[, -1, drop = FALSE]^2) > 1e-12, each = nrow(both))
  model <- lm(both[, 1] ~ 0 + x)
  model$x <- x
  names(model$coefficients) <- colnames(x)
  model
}

# A logit or probit has a coefficient for each level of its fixed effects.
fit_with_dummies <- function(formula, data, rows, effects, link) {
  dummies <- lapply(effects, function(effect) model.matrix(~ 0 + fixed, list(fixed = as_groups(rows[effect]))))
  x <- do.call(cbind, dummies)
  colnames(x) <- paste("fixed effect", seq_len(ncol(x)))
  x <- cbind(x, model.matrix(formula, data)[, -1, drop = FALSE])
  model <- fit_binary(y ~ 0 + x, list(y = model.response(model.frame(formula, data)), x = x), link)
  model$x <- x
  names(model$coefficients) <- colnames(x)
  model
}

# A fixed effect that is nested in a cluster costs no degrees of freedom.
count_parameters <- function(model, rows, effects, clusters) {
  size <- function(columns) nlevels(as_groups(rows[columns]))
  cost <- function(effect) if (size(effect) %in% sapply(clusters, function(by) size(c(effect, by)))) 0 else size(effect) - 1
  sum(!is.na(coef(model)) & !startsWith(names(coef(model)), "fixed effect ")) + 1 + sum(sapply(effects, cost))
}

fit_lmer <- function(formula, rows) {
  model <- lmerTest::lmer(formula, rows, control = lme4::lmerControl("bobyqa"))
  terms <- coef(summary(model))
  list(model = model, table = data.frame(term = rownames(terms), estimate = terms[, 1], se = terms[, 2], df = terms[, "df"]))
}

# glmmTMB tests with z, so its p-values are a little smaller than those of `detectfakes regress`.
fit_tmb <- function(formula, rows, family) {
  model <- glmmTMB::glmmTMB(formula, rows, family = family, REML = family$family == "gaussian")
  terms <- coef(summary(model))$cond
  list(model = model, table = data.frame(term = rownames(terms), estimate = terms[, 1], se = terms[, 2], df = Inf))
}

refit <- function(name, title, fit, equivalence = NULL) {
  cat("\n", title, "\n", sep = "")
  tryCatch({
    table <- transform(fit$table, p = 2 * pt(-abs(estimate / se), df), n = nobs(fit$model))
    if (!is.null(equivalence)) table$p_equivalence <- pt((abs(table$estimate) - equivalence) / table$se, table$df)
    fits[[name]] <<- fit$model
    print(results[[name]] <<- table[!startsWith(table$term, "fixed effect "), ], digits = 4, row.names = FALSE)
  }, error = function(error) cat("It could not be fitted:", conditionMessage(error), "\n"))
}
