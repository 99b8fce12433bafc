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
from ..log import Log, is_shared, side_by_side
from .aggregates import look_like_running_totals, look_like_totals
from .labels import NUMERIC_DATE, OTHER_DATE, read_periods

ALARM = 0.002  # for each test: a sound log may well have a trend, or a changing split
TIME = re.compile(
    r"([a-z]+ )?(day|date|week|month|period|batch|round)( ?(no|num|number|index|id)| of [a-z]+)?"
)
MOST_DAYS = 100  # more are taken in runs, so that each has enough rows to test
FEWEST_IDS = 5  # an arm: fewer are more likely versions of the arm, such as its doses
LARGE_ID = 1e6  # above this, a number with a point is more likely an id than a measurement


def factorize(column: pd.Series[Any]) -> tuple[Array, Any]:
    """As pandas does, but faster for numbers in order, as times and ids often are."""
    if column.dtype.kind in "iuf" and column.is_monotonic_increasing:
        values = column.to_numpy()
        is_new = np.append(True, values[1:] != values[:-1])
        return np.cumsum(is_new) - 1, pd.Index(values[is_new])
    return pd.factorize(column)


def whole_days(values: Any) -> tuple[Any, bool]:
    """The values without their times of day, and whether their form shows them to be times."""
    if values.dtype.kind == "M":
        return pd.to_datetime(pd.Series(values), utc=True).dt.as_unit("s").dt.normalize(), True
    if values.dtype.kind == "m":  # more often an outcome than a time
        return pd.Series(values).dt.days, False
    if values.dtype.kind in "iuf":
        first, last = float(values.min()), float(values.max())
        for second in 1, 1e3, 1e6, 1e9:  # up to three years of Unix times, in any of their units
            if 1e9 < first / second < last / second < first / second + 1e8 < 3e9:
                return (values / (86_400 * second)).astype(int), True
        in_a_spreadsheet = 40_000 < first < last < 60_000  # days since 1900, with a fraction
        return np.floor(values) if in_a_spreadsheet else values, False
    if ":" in (cell := str(values[0]).casefold()):
        to_hour = (str(value).partition(":")[0] for value in values.tolist())
        values = pd.Index([text.rstrip("0123456789").rstrip(" T") for text in to_hour], dtype="O")
    return values, bool(NUMERIC_DATE.match(cell) or OTHER_DATE.match(cell))


def day_numbers(name: object, codes: Array, values: Any, log: Log) -> Array | None:
    """Each row's day from 0, for a column of times or day numbers; None for any other column."""
    if 10 * (codes < 0).sum() >= len(codes):
        return None
    days, dated = whole_days(values)
    named = TIME.fullmatch(re.sub(r"[\W_]+|(?<=[a-z])(?=[A-Z])", " ", str(name)).casefold())
    if not (dated or named):
        # Days turn back only where a log that is sorted by arm moves on to the next one. Row
        # numbers and ids count up too, but unlike days they are not shared between arms.
        runs = (codes if days is values else pd.factorize(days)[0][codes])[codes >= 0]
        if not 2 <= runs.max() < len(runs) - 1 or (np.diff(runs) < 0).sum() >= len(log.arms):
            return None
        if not re.search(r"\d", str(values[0])) or not side_by_side(runs, log.arm[codes >= 0]):
            return None
    try:
        ranks = read_periods(pd.Series(values if dated and days.nunique() < 3 else days))[0]
    except ValueError:  # too many to be days
        return None
    return np.append(ranks + 1, 0).take(codes)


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


def is_clustered(ids: Array, values: Any, log: Log) -> bool:
    """Whether a column holds ids that keep to one arm, and whose rows are alike."""
    if values.dtype.kind == "f" and ((values % 1 > 0) & (values < LARGE_ID)).any():
        return False
    known = ids >= 0
    if not FEWEST_IDS * np.count_nonzero(log.counts) <= len(values) < known.sum():
        return False
    # A few may be in several arms, as "anonymous" is. They say nothing of the rest.
    ids, shared = ids[known], is_shared(ids[known], log.arm[known])
    if shared.sum() > 0.2 * (np.bincount(ids) > 1).sum() or shared[ids].mean() > 0.5:
        return False
    # Products of errors within an id average zero if its rows are independent.
    errors = errors_of(log)[known] * ~shared[ids]
    squares = np.bincount(ids, errors**2)
    products = np.bincount(ids, errors) ** 2 - squares
    noise = np.sqrt(2 * (squares @ squares - (errors**4).sum()).clip(min=0))
    return bool(products.sum() > max(4 * noise, 0.1 * squares.sum()))


def check(log: Log, others: list[pd.Series[Any]], unsaid: set[str]) -> Iterator[str]:
    """Doubts that withhold a winner. ``unsaid`` holds the roles that the user left out."""
    times, columns = [] if log.period is None else [log.period], []
    for column in others:
        try:
            name, (codes, values) = column.name, factorize(column)
        except (TypeError, NotImplementedError):  # pandas cannot index lists, dicts or float16
            continue
        columns.append(codes + 1)
        if "unit" in unsaid and is_clustered(codes, values, log):
            yield (
                f"Rows with the same {name!r} are alike, so the intervals are too narrow. "
                f"Pass unit={name!r} to count each once, or else unit=None."
            )
        elif (days := day_numbers(name, codes, values, log)) is not None:
            times.append(days)
            if "period" in unsaid and is_confounded(days, log):
                raise ValueError(
                    f"both the split and the rewards change over column {name!r}, so adding up "
                    f"all the rows could invent a winner. Pass period={name!r} if it says when "
                    "each unit got its arm. Pass period=None if the arm can affect it, as it can "
                    "the date of a purchase"
                )
    if "trials" in unsaid and not log.is_rate and look_like_totals(log, times, columns):
        yield (
            "The rows look like totals, such as a day's, which favour the arm with most traffic. "
            "For counts, name the column of visitors in trials=; amounts need a row for each unit. "
            "If a row is one unit, pass trials=None."
        )
    if "unit" in unsaid and look_like_running_totals(log):
        yield (
            "The counts look like running totals, which count a unit many times. Give each day's "
            "own counts. If no unit is counted twice, pass unit=None."
        )
