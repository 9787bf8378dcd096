"""Ensembles: many trees that answer as one."""
