# rpart as a protocol build. It needs the packages rpart and jsonlite:
#   treeoracle conform --allow least_gain=1e-9 -- Rscript examples/rpart/build.R

library(rpart)
script <- gsub("~+~", " ", grep("^--file=", commandArgs(), value = TRUE), fixed = TRUE)
source(file.path(dirname(sub("--file=", "", script)), "..", "protocol.R"))

SPLITS <- list(gini = "gini", entropy = "information", squared_error = NA)
LEAST <- list(max_depth = 0, min_samples_split = 2, min_samples_leaf = 1) # the limits that it has
OTHER_OPTIONS <- c("criterion", "regression", "real_weights", "nominal_splits")
DEEPEST <- 30 # it numbers the children of node i as 2i and 2i + 1, in 32 bits
CONVENTIONS <- list(less_than = TRUE, zero_gain_optional = TRUE)
LEAST_SHARE <- 1e-10 # a split must improve by more than this share of the largest so far

lacks <- function(case) {
  options <- case$options
  if (!options$criterion %in% names(SPLITS)) return(paste("the criterion", options$criterion))
  for (name in setdiff(names(options), OTHER_OPTIONS)) {
    if (!name %in% names(LEAST)) return(paste("the option", name))
    if (options[[name]] < LEAST[[name]]) return("options out of range, which have no translation")
  }
  weights <- unlist(case$weights) %or% 1
  if (!is.null(case$nominal) && !identical(options$nominal_splits, "subset")) {
    return("one child per nominal value")
  }
  # With two classes or a mean it orders the values, even where a leaf limit spoils the proof.
  if (!is.null(case$nominal) && (options$min_samples_leaf %or% 1) > 1) {
    return("subsets under min_samples_leaf, of which it tries only some")
  }
  if (length(unique(lengths(case$data))) > 1) return("ragged rows, which no data frame holds")
  values <- as.numeric(unlist(c(case$data, case$queries, case$targets, case$weights)))
  if (!all(is.finite(values))) return("NaN and infinities, which it takes for missing values")
  if (identical(options$max_depth, 0L)) return("max_depth 0")
  if (any(weights %% 1 != 0) && is.null(options$real_weights)) {
    return("fractional weights, which it accepts")
  }
  # Its search leaves such rows out, so weightless_rows_count does not describe it.
  if (any(weights == 0) && (options$min_samples_split %or% 2) > 2) {
    return("rows of weight 0, which it counts towards minsplit alone")
  }
  n_values <- vapply(unlist(case$nominal) + 1, function(j) length(values_of(case, j)), 0)
  if (any(n_values > 16) && max(0, unlist(case$labels)) > 1) {
    return("every partition of over 16 values, which it accepts")
  }
  NULL
}

grow <- function(case) {
  options <- case$options
  control <- rpart.control(
    minsplit = options$min_samples_split %or% 2, minbucket = options$min_samples_leaf %or% 1,
    maxdepth = min(options$max_depth, DEEPEST), cp = -1, xval = 0, maxcompete = 0,
    maxsurrogate = 0, usesurrogate = 0
  )
  frame <- as_frame(case$data, case)
  w <- unlist(case$weights)
  if (isTRUE(options$regression)) {
    y <- unlist(case$targets)
    return(rpart(y ~ ., frame, weights = w, method = "anova", control = control))
  }
  y <- factor(unlist(case$labels))
  rpart(y ~ ., frame, weights = w, method = "class", control = control,
        parms = list(split = SPLITS[[options$criterion]]))
}

flatten <- function(fit, case) {
  n_classes <- length(attr(fit, "ylevels"))
  frame <- fit$frame
  numbers <- as.numeric(rownames(frame))
  split_row <- cumsum(frame$var != "<leaf>")
  lapply(seq_along(numbers), function(i) {
    node <- list(count = frame$wt[i], prediction = frame$yval[i] - (n_classes > 0))
    if (n_classes > 0) node$probabilities <- I(frame$yval2[i, 1 + n_classes + seq_len(n_classes)])
    if (frame$var[i] == "<leaf>") return(node)
    split <- fit$splits[split_row[i], ]
    children <- match(2 * numbers[i] + 0:1, numbers) - 1
    feature <- as.integer(sub("V", "", frame$var[i])) - 1
    if (split[["ncat"]] > 1) { # a factor; each value is marked 1 for left, 3 for right, or 2
      marks <- fit$csplit[split[["index"]], ]
      sides <- lapply(c(1, 3), function(m) I(values_of(case, feature + 1)[which(marks == m)]))
      return(c(node, list(feature = feature, values = sides, children = children)))
    }
    if (split[["ncat"]] > 0) children <- rev(children) # then x < t goes to the second child
    c(node, list(feature = feature, threshold = split[["index"]], children = children))
  })
}

# rpart's improvement is a gain times the total weight, and its entropy is in nats. In regression it
# is a share of the node's error, which is at most the root's.
least_gain <- function(fit, criterion) {
  if (is.null(fit$splits) || nrow(fit$splits) == 0) return(0)
  unit <- fit$frame$wt[1] * if (criterion == "entropy") log(2) else 1
  if (fit$method == "anova") unit <- unit / fit$frame$dev[1]
  LEAST_SHARE * max(fit$splits[, "improve"]) / unit
}

answer <- function(case) {
  unsupported <- lacks(case)
  if (!is.null(unsupported)) return(list(unsupported = unsupported))
  fit <- tryCatch(grow(case), error = conditionMessage)
  if (is.character(fit)) return(list(rejected = fit, conventions = list(needs_two_classes = TRUE)))
  # Only a chain of empty children gets that deep with so few rows.
  bottomed_out <- max(as.numeric(rownames(fit$frame))) >= 2^DEEPEST && length(case$data) > DEEPEST
  if (bottomed_out && (case$options$max_depth %or% Inf) > DEEPEST) {
    return(list(unsupported = paste("trees deeper than", DEEPEST)))
  }
  conventions <- c(CONVENTIONS, least_gain = least_gain(fit, case$options$criterion))
  reply <- list(nodes = flatten(fit, case), conventions = conventions)
  if (length(case$queries) > 0) {
    queries <- as_frame(case$queries, case)
    reply$predictions <- I(unname(predict(fit, queries, type = "vector")) - (fit$method == "class"))
  }
  if (length(case$queries) > 0 && fit$method == "class") {
    reply$probabilities <- apply(unname(predict(fit, queries, type = "prob")), 1, I, simplify = FALSE)
  }
  reply
}

serve(answer)
