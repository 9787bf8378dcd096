"""Gradient boosting: each round grows trees on what the earlier ones still get wrong."""
