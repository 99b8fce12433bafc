"""Find the rows of an export that are not data: headers, ruled lines, totals and footnotes."""

from __future__ import annotations

import re
from itertools import permutations
from typing import Any

import numpy as np
import pandas as pd

from ...arrays import Array
from .labels import Labelled, key
from .shapes import is_outcome

RULE = re.compile(r"[-+:]*---[-+:]*")
ROUNDING = 1e-3  # a spreadsheet adds up its amounts before it rounds them for saving


def headers_and_rules(found: Labelled, arm: pd.Series[Any], reward: pd.Series[Any]) -> Array:
    """The lines that a SQL client draws, and the headers left when exports are joined."""
    result = np.array([bool(RULE.fullmatch(key(label))) for label in [*found.labels, ""]])
    result = result[found.codes]
    if arm.name in found.labels:
        if is_outcome(str(reward.name)):
            raise ValueError(
                f"{arm.name!r} and {reward.name!r} are an arm and a reward, not the names of "
                "columns; add a first line that names the columns"
            )
        rows = np.flatnonzero(found.codes == found.labels.index(arm.name))
        result[rows] = [key(cell) == reward.name for cell in reward.iloc[rows]]
    return result


def lone_rows(found: Labelled) -> Array:
    """Rows whose label appears nowhere else."""
    once: Array = (np.bincount(found.codes + 1) == 1)[found.codes + 1]
    return once & (found.codes >= found.declared)


def closing_rows(lone: Array, in_table: Array) -> Array:
    """The run of lone rows at the end of the table."""
    return lone & np.logical_and.accumulate((lone | ~in_table)[::-1])[::-1]


def totals_by_arm(found: Labelled, figures: Array, in_table: Array, days: list[Any]) -> Array:
    """The arms' last rows, if each adds up its arm's counts and has a word in place of a day."""
    by_arm = pd.DataFrame(figures.T)[in_table].groupby(found.codes[in_table])
    last = np.isin(np.arange(len(in_table)), by_arm.tail(1).index)
    add_up = last.any() and (2 * by_arm.last() == by_arm.sum()).all(axis=None)
    dated = (column.astype(str).str.contains(r"\d", na=False).to_numpy(bool) for column in days)
    return last & (add_up and any((has_digit != last)[in_table].all() for has_digit in dated))


def totals(found: Labelled, figures: Array, in_table: Array) -> Array:
    """Rows whose ``figures [reward or trials, row]`` add up others', in whatever language.

    One arm may equal the rest by chance, so a total must also stand where totals do: first or
    last, or under a label that holds another's, as "B total" does.
    """
    codes, names = found.codes[in_table], [key(label) for label in found.labels]
    sizes, has_trials = np.bincount(codes, minlength=len(names)), len(figures) > 1
    may_be = (sizes == 1) | (has_trials & (sizes > 0))
    free = [k for k in np.flatnonzero(may_be) if k >= found.declared]
    if not free:
        return np.zeros_like(in_table)
    figures = figures[:, in_table]

    def adds_up(k: Any, parts: Array) -> bool:
        """Whether each row of label k brings the balance of the parts back to zero."""
        own = codes == k
        balance = np.cumsum(np.where(own, -figures, figures)[:, own | parts], axis=1)
        total = np.abs(figures[:, own].sum(axis=1)).max()
        slack = 1e-6 if total.is_integer() else ROUNDING * total
        settled = (np.abs(balance) <= slack).all(axis=0)
        return bool(total not in (0, 1) and settled[-1] and settled.sum() >= sizes[k])

    pairs = [(k, j) for k in free for j, name in enumerate(names) if f" {name} " in f" {names[k]} "]
    pairs = [(k, j) for k, j in pairs if j != k and adds_up(k, codes == j)]
    is_total = np.isin(codes, [k for k, _ in pairs if any(sizes[j] > sizes[i] for i, j in pairs)])
    ends = {k for k in [*codes[~is_total][-2:], codes[0]] if k in free}
    for group in [*permutations(ends, 2), *permutations(ends, 1)]:  # a total, and maybe an average
        own = np.isin(codes, group)
        rest = ~is_total & ~own
        terms = np.count_nonzero(figures[:, rest].any(axis=0))  # to equal one row is no sum
        if terms < 2 or (has_trials and len(np.unique(codes[rest])) < 2):
            continue
        last, mean = figures[0, codes == group[-1]][0], figures[0, rest].mean()
        is_average = not has_trials and last in [round(mean, digits) for digits in range(2, 16)]
        if len(group) == 2:
            is_total |= own & (is_average and adds_up(group[0], rest))
        elif adds_up(group[0], rest) or (is_average and own[-1] and not last.is_integer()):
            is_total |= own
    return in_table & np.isin(found.codes, np.unique(codes[is_total]))
