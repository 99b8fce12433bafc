"""Look in the columns that the user did not name for signs that one of them was needed.

Nothing here changes an estimate. A column may be an effect of the treatment, and adjusting for
that would take away part of the very difference that is sought.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from ...arrays import Array
from ..log import Log, is_shared
from .labels import NUMERIC_DATE, OTHER_DATE, read_periods

ALARM = 0.005  # for each test: a sound log may well have a trend, or a changing split
TIME = re.compile(
    r"([a-z]+ )?(day|date|week|month|period|batch|round)( ?(no|num|number|index|id))?"
)
MOST_DAYS = 100  # more are taken in runs, so that each has enough rows to test
FEWEST_IDS = 5  # an arm: fewer are more likely versions of the arm, such as its doses
FEW_ROWS = 400  # an arm: as many as a year of daily totals has
TOP_RATING = 10  # whole numbers up to this are more likely scores than totals


def day_numbers(column: pd.Series[Any], log: Log) -> Array | None:
    """Each row's day from 0, for a column of dates or day numbers; None for any other column."""
    named = TIME.fullmatch(re.sub(r"[\W_]+", " ", str(column.name).casefold()))
    first = str(column.iloc[0]).casefold()
    dated = NUMERIC_DATE.match(first) or OTHER_DATE.match(first)
    counts_up = False
    if column.dtype.kind in "iuf":
        values = column.to_numpy(float, na_value=np.nan)
        # Day numbers turn back only where a log that is sorted by arm moves on to the next one.
        counts_up = min((np.diff(values) < 0).sum(), (np.diff(values) > 0).sum()) < len(log.arms)
        if 1e9 < (start := np.fmin.reduce(values)) < np.fmax.reduce(values) < start + 1e8 < 3e9:
            column, counts_up = column // 86_400, True  # up to three years of Unix times
    if not (named or dated or counts_up) or column.isna().mean() > 0.1:
        return None
    if column.dtype.kind == "M":
        column = column.dt.normalize()
    elif dated and ":" in first:
        column = column.astype(str).str.replace(r"[ T]\d+:.*", "", regex=True)
    try:
        days = read_periods(column)[0]
    except ValueError:  # too many to be days
        return None
    days = days + (days.min() < 0)
    # Row numbers and ids count up too, but unlike days they are not shared between arms.
    return days if named or dated or (days.max() > 1 and side_by_side(days, log)) else None


def side_by_side(days: Array, log: Log) -> bool:
    return bool(is_shared(days, log.arm)[days].mean() > 0.5)


def errors_of(log: Log) -> Array:
    """Each row's reward, less what its arm and its period predict, in standard deviations."""
    errors, units = log.reward / log.sd, 1 if log.trials is None else log.trials
    in_turns = [log.arm] if log.period is None else [log.cell % log.periods, log.arm] * 3
    for group in in_turns:
        means = np.bincount(group, errors) / np.bincount(group, log.trials).clip(min=1)
        errors = errors - means[group] * units
    return errors


def is_confounded(days: Array, log: Log) -> bool:
    """Whether both the split and the level change over the days, by χ² tests."""
    days, arms = days * MOST_DAYS // max(days.max() + 1, MOST_DAYS), len(log.arms)
    counts = np.bincount(days * arms + log.arm, log.trials, MOST_DAYS * arms).reshape(-1, arms)
    seen = np.flatnonzero(counts.any(axis=1))
    errors, counts = np.bincount(days, errors_of(log))[seen], counts[seen][:, log.counts > 0]
    if min(counts.shape) < 2:
        return False
    sizes = counts.sum(axis=1)
    expected = np.outer(sizes, counts.sum(axis=0)) / sizes.sum()
    freedom = (len(sizes) - 1) * (counts.shape[1] - 1)
    if special.chdtrc(freedom, ((counts - expected) ** 2 / expected).sum()) > ALARM:
        return False
    time = np.arange(len(sizes)) - np.average(np.arange(len(sizes)), weights=sizes)
    swing = special.chdtrc(len(sizes) - 1, (errors**2 / sizes).sum())
    trend = special.chdtrc(1, (time @ errors) ** 2 / (sizes @ time**2))
    return bool(min(swing, trend) < ALARM)


def is_clustered(column: pd.Series[Any], log: Log) -> bool:
    """Whether the column holds ids that keep to one arm, and whose rows are alike."""
    if column.dtype.kind == "f" and (column % 1 > 0).any():
        return False
    ids, distinct = pd.factorize(column.to_numpy())
    known = ids >= 0
    if not FEWEST_IDS * np.count_nonzero(log.counts) <= len(distinct) < known.sum():
        return False
    ids = ids[known]
    repeats = np.bincount(ids) > 1
    if is_shared(ids, log.arm[known])[ids].sum() > 0.2 * repeats[ids].sum():
        return False
    # Products of errors within an id average zero if its rows are independent.
    errors = errors_of(log)[known]
    squares = np.bincount(ids, errors**2)
    products = np.bincount(ids, errors) ** 2 - squares
    noise = np.sqrt(2 * (squares @ squares - (errors**4).sum()).clip(min=0))
    return bool(products.sum() > max(4 * noise, 0.1 * squares.sum()))


def one_row_each(groups: Array, log: Log) -> bool:
    cells = pd.Index(groups * len(log.arms) + log.arm)
    return len(cells) <= cells.max() + 1 and cells.is_unique and side_by_side(groups, log)


def look_like_totals(log: Log, times: list[Array], others: list[pd.Series[Any]]) -> bool:
    """Whether each arm has one row a day. A short log shows that however its days are named."""
    if 10 * (log.reward <= 0).sum() < len(log.reward) <= FEW_ROWS * len(log.arms):
        # Random assignment seldom gives the arms as many rows each, but a calendar does.
        rows = log.counts[log.counts > 0]
        if np.ptp(rows) <= 1 and log.reward.max() > TOP_RATING and not (log.reward % 1).any():
            return True
        log.notes.append("Each row was taken for one unit. If rows are totals, see trials=.")
        times = times + [pd.factorize(column)[0] + 1 for column in others]
    return any(one_row_each(days, log) for days in times)


def check(log: Log, others: list[pd.Series[Any]], unsaid: set[str]) -> Iterator[str]:
    """Doubts that withhold a winner. ``unsaid`` holds the roles that the user left out."""
    times = [] if log.period is None else [log.period]
    for column in others:
        name, days = column.name, day_numbers(column, log)
        if days is None and "unit" in unsaid and is_clustered(column, log):
            yield (
                f"Rows with the same {name!r} are alike, so the intervals are too narrow. "
                f"Pass unit={name!r} to count each once, or else unit=None."
            )
        if days is not None and "period" in unsaid and is_confounded(days, log):
            raise ValueError(
                f"both the split and the rewards change over column {name!r}, so adding up all "
                f"the rows could invent a winner. Pass period={name!r} to compare the arms within "
                "it, or period=None to add them up anyway"
            )
        times += [] if days is None else [days]
    if "trials" in unsaid and not log.is_rate and look_like_totals(log, times, others):
        yield (
            "The rows look like totals, such as a day's, which favour the arm with most traffic. "
            "For counts, name the column of visitors in trials=; amounts need a row for each unit. "
            "If a row is one unit, pass trials=None."
        )
