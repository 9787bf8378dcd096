"""CSV tables and JSON trees, in and out."""
