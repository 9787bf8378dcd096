# What the builds in R share: the lines of the protocol, and a case as a data frame.

library(jsonlite)

`%or%` <- function(value, default) if (is.null(value)) default else value

# Cell by cell, since one "Infinity" in a list would turn all of its numbers into text.
as_frame <- function(rows, case) {
  cells <- vapply(unlist(rows, recursive = FALSE), as.numeric, 0)
  frame <- as.data.frame(matrix(cells, nrow = length(rows), byrow = TRUE))
  for (j in unlist(case$nominal) + 1) frame[[j]] <- factor(frame[[j]], values_of(case, j))
  frame
}

# Those of the queries too, since a factor cannot hold a value that it was not made with.
values_of <- function(case, j) sort(unique(sapply(c(case$data, case$queries), `[[`, j)))

# jsonlite rounds numbers to fewer digits than are needed to read them back exactly.
in_full <- function(x) {
  text <- sub("Inf", "1e999", sprintf("%.17g", x))
  if (length(x) > 1 || inherits(x, "AsIs")) text <- paste0("[", toString(text), "]")
  structure(text, class = "json")
}

serve <- function(answer) {
  input <- file("stdin", "r")
  while (length(line <- readLines(input, n = 1)) > 0) {
    case <- parse_json(line)
    reply <- c(list(id = case$id), answer(case))
    reply <- rapply(reply, in_full, c("numeric", "AsIs"), how = "replace")
    writeLines(toJSON(reply, auto_unbox = TRUE, json_verbatim = TRUE))
    flush(stdout())
  }
}
