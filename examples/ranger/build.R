# ranger as a protocol build. It needs the packages ranger and jsonlite:
#   treeoracle conform --allow unlucky_draws -- Rscript examples/ranger/build.R

library(ranger)
script <- gsub("~+~", " ", grep("^--file=", commandArgs(), value = TRUE), fixed = TRUE)
source(file.path(dirname(sub("--file=", "", script)), "..", "protocol.R"))

LEAST <- list(max_depth = 1, min_samples_split = 2, n_trees = 1, seed = 0)
OTHER_OPTIONS <- c("criterion", "regression", "bootstrap", "max_features")
LARGEST <- 2^30 # a limit that 32 bits hold, and that no case reaches
MOST_COPIES <- 1e6

resamples <- function(options) !is.null(options$n_trees) && (options$bootstrap %or% TRUE)

lacks <- function(case) {
  options <- case$options
  if (!options$criterion %in% c("gini", "squared_error")) {
    return(paste("the criterion", options$criterion))
  }
  for (name in setdiff(names(options), OTHER_OPTIONS)) {
    value <- options[[name]]
    if (!name %in% names(LEAST)) return(paste("the option", name))
    if (!is.numeric(value) || value < LEAST[[name]] || value %% 1 != 0) {
      return("options out of its range, which have no translation")
    }
  }
  if (identical(options$max_features, 0L)) return("max_features 0, which is its default")
  if (!is.null(options$bootstrap) && is.null(options$n_trees)) return("bootstrap without a forest")
  if (!is.null(case$nominal)) return("one child per nominal value")
  if (length(unique(lengths(case$data))) > 1) return("ragged rows, which no data frame holds")
  if (length(c(case$labels, case$targets)) != length(case$data)) {
    return("y of another length than x, which it reads unchecked")
  }
  if (any(is.infinite(as.numeric(unlist(c(case$data, case$queries)))))) {
    return("infinities, which it accepts")
  }
  if (is.null(case$weights)) return(NULL)
  # Its own case.weights are chances of being drawn. A whole weight can be so many draws.
  weights <- as.numeric(unlist(case$weights))
  are_draws <- isTRUE(all(weights %% 1 == 0 & weights >= 0)) && sum(weights) <= MOST_COPIES
  if (!are_draws || sum(weights) == 0 || length(weights) != length(case$data)) {
    return("weights that are no numbers of draws")
  }
  if (resamples(options)) return("weights in a bootstrap, which it draws by")
  if ((options$min_samples_split %or% 2) > 2) return("weights, which count towards min.node.size")
  NULL
}

grow <- function(case) {
  options <- case$options
  frame <- as_frame(case$data, case)
  tried <- options$max_features %or% "all"
  n_trees <- options$n_trees %or% 1
  is_regression <- isTRUE(options$regression)
  ranger(
    x = frame, y = if (is_regression) as.numeric(case$targets) else factor(unlist(case$labels)),
    probability = !is_regression, num.trees = n_trees,
    mtry = switch(as.character(tried), all = ncol(frame), sqrt = NULL, tried),
    max.depth = min(options$max_depth, nrow(frame)), # or an empty child makes it grow for ever
    min.node.size = min(options$min_samples_split %or% 2, LARGEST) - 1, # a node of that size ends
    replace = resamples(options), sample.fraction = 1,
    inbag = if (!is.null(case$weights)) rep(list(unlist(case$weights)), n_trees),
    seed = 1 + (options$seed %or% 0) %% LARGEST, # 0 asks for a seed by chance
    keep.inbag = TRUE, oob.error = FALSE, num.threads = 1, verbose = FALSE
  )
}

flatten <- function(forest, t) {
  children <- do.call(cbind, forest$child.nodeIDs[[t]])
  lapply(seq_len(nrow(children)), function(i) {
    value <- forest$split.values[[t]][i]
    if (children[i, 1] > 0) {
      list(feature = forest$split.varIDs[[t]][i], threshold = value, children = children[i, ])
    } else if (is.null(forest$class.values)) {
      list(prediction = value)
    } else { # its classes stand in the order in which they first occur
      list(probabilities = I(forest$terminal.class.counts[[t]][[i]][order(forest$class.values)]))
    }
  })
}

answer <- function(case) {
  unsupported <- lacks(case)
  if (!is.null(unsupported)) return(list(unsupported = unsupported))
  fit <- tryCatch(grow(case), error = conditionMessage)
  if (is.character(fit)) return(list(rejected = fit))
  trees <- lapply(seq_len(fit$num.trees), function(t) {
    drawn <- if (resamples(case$options)) list(weights = I(fit$inbag.counts[[t]]))
    c(list(nodes = flatten(fit$forest, t)), drawn)
  })
  reply <- if (is.null(case$options$n_trees)) trees[[1]] else list(trees = trees)
  draws <- fit$mtry < fit$num.independent.variables
  reply$conventions <- list(
    features_unknown = draws || resamples(case$options), unlucky_draws = draws,
    duplicates_count = resamples(case$options)
  )
  if (length(case$queries) == 0) return(reply)
  queries <- as_frame(case$queries, case)
  said <- tryCatch(predict(fit, queries, num.threads = 1)$predictions, error = conditionMessage)
  if (is.character(said)) return(list(rejected = said))
  if (isTRUE(case$options$regression)) return(c(reply, list(predictions = I(said))))
  c(reply, list(probabilities = apply(unname(said), 1, I, simplify = FALSE)))
}

serve(answer)
