"""Helpers that an edit may call. A program gets the definitions of those that it uses, so it stands alone.

Most put terms of unknown size on one scale, which the mutator cannot learn by running them.
"""

UNIT, RANK, RELATIVE, PAIRS = "scaled_to_unit", "rank_in_row", "relative_to_row", "sums_of_pairs"

PRIMITIVES = {
    UNIT: f'''def {UNIT}(values):
    """From 0 for the least to 1 for the greatest."""
    above_least = values - values.min()
    return above_least / (above_least.max() + 1e-09)''',
    RANK: f'''def {RANK}(values):
    """1 for the least in each row, 2 for the next, and so on."""
    return values.argsort(axis=-1, kind='stable').argsort(axis=-1) + 1.0''',
    RELATIVE: f'''def {RELATIVE}(values):
    """Magnitudes, as multiples of their row's mean."""
    sizes = np.abs(values)
    return sizes / (sizes.mean(axis=-1, keepdims=True) + 1e-09)''',
    PAIRS: f"""def {PAIRS}(values):
    return values[:, None] + values""",
}
