"""Exact values of Kubernetes quantities, since one value has many spellings."""

import re
from fractions import Fraction

MULTIPLIERS = {
    **{suffix: Fraction(1000) ** power
       for power, suffix in enumerate(["n", "u", "m", "", "k", "M", "G", "T", "P", "E"], -3)},
    **{suffix: 1024 ** power
       for power, suffix in enumerate(["Ki", "Mi", "Gi", "Ti", "Pi", "Ei"], 1)}}


def value_of(quantity):
    """None stays None: an absent value is not zero."""
    if quantity is None:
        return None
    number, suffix = re.fullmatch(r"(.*[\d.])([a-zA-Z]*)", quantity).groups()
    return Fraction(number) * MULTIPLIERS[suffix]


def quantity_of(value):
    """A spelling of the value, rounded down to thousandths."""
    return f"{int(value * 1000)}m"
