"""The most that is taken. Past these, work is refused before it starts."""

from ..model.errors import InputError

LIMITS = {
    "rows": 50_000_000,
    "columns": 1_000_000,
    "cells": 500_000_000,
    "classes": 20_000,
    "nodes": 20_000_000,
    "rows in all its trees": 2_000_000_000,
    "bytes": 2**31,
}


def check_size(owner: object, count: int, unit: str, advice: str = "") -> None:
    """Refuse a count above the limit for its unit. `advice` ends the message."""
    if count > LIMITS[unit]:
        raise InputError(f"{owner} has {count:,} {unit}, and the limit is {LIMITS[unit]:,}{advice}")


def check_table_size(owner: str, n: int, D: int) -> None:
    """Refuse a table of n rows and D columns if it is too long, too wide or too large."""
    check_size(owner, n, "rows")
    check_size(owner, D, "columns")
    check_size(owner, n * D, "cells")
