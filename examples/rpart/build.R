# rpart as a protocol build. It needs the packages rpart and jsonlite:
#   treeoracle conform --allow least_gain=1e-9 -- Rscript examples/rpart/build.R

library(rpart)
library(jsonlite)

SPLITS <- list(gini = "gini", entropy = "information")
LEAST <- list(max_depth = 0, min_samples_split = 2, min_samples_leaf = 1) # the options that it has
DEEPEST <- 30 # it numbers the children of node i as 2i and 2i + 1, in 32 bits
CONVENTIONS <- list(less_than = TRUE, zero_gain_optional = TRUE)
LEAST_SHARE <- 1e-10 # a split must improve by more than this share of the largest so far

`%or%` <- function(value, default) if (is.null(value)) default else value

lacks <- function(case) {
  options <- case$options
  if (!options$criterion %in% names(SPLITS)) return(paste("the criterion", options$criterion))
  for (name in setdiff(names(options), "criterion")) {
    if (!name %in% names(LEAST)) return(paste("the option", name))
    if (options[[name]] < LEAST[[name]]) return("options out of range, which have no translation")
  }
  weights <- unlist(case$weights) %or% 1
  if (!is.null(case$nominal)) return("one child per nominal value")
  if (identical(options$max_depth, 0L)) return("max_depth 0")
  if (any(weights %% 1 != 0)) return("fractional weights, which it accepts")
  # Its search leaves such rows out, so weightless_rows_count does not describe it.
  if (any(weights == 0) && (options$min_samples_split %or% 2) > 2) {
    return("rows of weight 0, which it counts towards minsplit alone")
  }
  if (length(unique(lengths(case$data))) > 1) return("ragged rows, which no data frame holds")
  values <- as.numeric(unlist(c(case$data, case$queries)))
  if (!all(is.finite(values))) return("NaN and infinities, which it takes for missing values")
  NULL
}

# Cell by cell, since one "Infinity" in a list would turn all of its numbers into text.
as_frame <- function(rows) {
  cells <- vapply(unlist(rows, recursive = FALSE), as.numeric, 0)
  as.data.frame(matrix(cells, nrow = length(rows), byrow = TRUE))
}

grow <- function(case) {
  options <- case$options
  control <- rpart.control(
    minsplit = options$min_samples_split %or% 2, minbucket = options$min_samples_leaf %or% 1,
    maxdepth = min(options$max_depth, DEEPEST), cp = -1, xval = 0, maxcompete = 0, maxsurrogate = 0
  )
  y <- factor(unlist(case$labels))
  w <- unlist(case$weights)
  rpart(y ~ ., as_frame(case$data), weights = w, method = "class", control = control,
        parms = list(split = SPLITS[[options$criterion]]))
}

flatten <- function(fit, n_classes) {
  frame <- fit$frame
  numbers <- as.numeric(rownames(frame))
  split_row <- cumsum(frame$var != "<leaf>")
  lapply(seq_along(numbers), function(i) {
    shares <- frame$yval2[i, 1 + n_classes + seq_len(n_classes)]
    node <- list(count = frame$wt[i], prediction = frame$yval[i] - 1, probabilities = I(shares))
    if (frame$var[i] == "<leaf>") return(node)
    split <- fit$splits[split_row[i], ]
    children <- match(2 * numbers[i] + 0:1, numbers) - 1
    if (split[["ncat"]] > 0) children <- rev(children) # then x < t goes to the second child
    feature <- as.integer(sub("V", "", frame$var[i])) - 1
    c(node, list(feature = feature, threshold = split[["index"]], children = children))
  })
}

# rpart's improvement is a gain times the total weight, and its entropy is in nats.
least_gain <- function(fit, criterion) {
  if (is.null(fit$splits) || nrow(fit$splits) == 0) return(0)
  unit <- fit$frame$wt[1] * if (criterion == "entropy") log(2) else 1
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
  reply <- list(nodes = flatten(fit, length(attr(fit, "ylevels"))), conventions = conventions)
  if (length(case$queries) > 0) {
    queries <- as_frame(case$queries)
    reply$predictions <- I(unname(predict(fit, queries, type = "vector")) - 1)
    reply$probabilities <- apply(unname(predict(fit, queries, type = "prob")), 1, I, simplify = FALSE)
  }
  reply
}

# jsonlite rounds numbers to fewer digits than are needed to read them back exactly.
in_full <- function(x) {
  text <- sub("Inf", "1e999", sprintf("%.17g", x))
  if (length(x) > 1 || inherits(x, "AsIs")) text <- paste0("[", toString(text), "]")
  structure(text, class = "json")
}

input <- file("stdin", "r")
while (length(line <- readLines(input, n = 1)) > 0) {
  case <- parse_json(line)
  reply <- c(list(id = case$id), answer(case))
  reply <- rapply(reply, in_full, c("numeric", "AsIs"), how = "replace")
  writeLines(toJSON(reply, auto_unbox = TRUE, json_verbatim = TRUE))
  flush(stdout())
}
