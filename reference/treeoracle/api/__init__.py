"""The functions and objects that users hold. docs/api.md describes them."""
