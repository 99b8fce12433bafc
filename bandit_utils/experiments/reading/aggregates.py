"""Notice rows that add up many units, where they would be taken for one unit or for new ones."""

from __future__ import annotations

import numpy as np
import pandas as pd

from ...arrays import Array
from ..log import Log, side_by_side

FEW_ROWS = 400  # an arm: as many as a year of daily totals has
FEWEST_RISES = 6  # an arm: fewer may happen by chance
MOST_SEGMENTS = 12  # of a day: more are more likely its units, numbered afresh
TOP_RATING = 10  # whole numbers up to this are more likely scores than totals


def is_a_grid(groups: Array, columns: list[Array], log: Log) -> bool:
    """Whether each arm has a row for each group, or for each segment of it, such as a device.

    Random assignment seldom gives every arm as many rows, but a calendar does.
    """
    cells = groups * len(log.arms) + log.arm
    sizes = pd.Series(cells).value_counts(sort=False)
    usual = sizes.median()
    is_even = usual <= MOST_SEGMENTS and (sizes == usual).mean() >= 0.8
    if not (is_even and side_by_side(groups, log.arm)):
        return False
    few = [c for c in columns if c.max() <= usual and side_by_side(c, log.arm)]
    kinds, segment = np.unique([0 * cells, *few], axis=1, return_inverse=True)
    repeats = pd.Index(cells * usual + segment.ravel()).duplicated()
    return bool(kinds.shape[1] == usual and repeats.mean() < 0.2)


def look_like_totals(log: Log, times: list[Array], columns: list[Array]) -> bool:
    """Whether the rows form a grid of arms by days. In a short log any column may be days."""
    if 10 * (log.reward <= 0).sum() < len(log.reward) <= FEW_ROWS * len(log.arms):
        rows = log.counts[log.counts > 0]
        if np.ptp(rows) <= 1 and log.reward.max() > TOP_RATING and not (log.reward % 1).any():
            return True
        log.notes.append("Each row was taken for one unit. If rows are totals, see trials=.")
        if any(is_a_grid(column, [], log) for column in columns):
            return True
    return any(is_a_grid(days, columns, log) for days in times)


def look_like_running_totals(log: Log) -> bool:
    """Whether every arm's counts only rise, while its rate moves less than chance would move it."""
    if log.trials is None or len(log.arm) > FEW_ROWS * len(log.arms):
        return False
    order = np.argsort(log.arm, kind="stable")
    n, successes, within = log.trials[order], log.reward[order], np.diff(log.arm[order]) == 0
    steps = np.diff([successes, n - successes])[:, within]
    one_way = (steps >= 0).all() or (steps <= 0).all()  # the newest row may be first
    squared_z = np.diff(successes / n) ** 2 / (1 / n[1:] + 1 / n[:-1]) / log.sd**2
    enough = within.sum() >= FEWEST_RISES * np.count_nonzero(log.counts)
    return bool(enough and one_way and steps.any(axis=0).all() and squared_z[within].mean() < 0.3)
