"""The functions and objects that users hold. docs/reference/api.md describes them."""
