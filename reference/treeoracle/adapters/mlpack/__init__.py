"""mlpack's decision tree. It has just the four files that every library has."""

VERSIONS = "4.1", "5"
