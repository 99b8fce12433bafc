"""Decide which cells name the same arm, and which the same period."""

from __future__ import annotations

import contextlib
import re
import unicodedata
import warnings
from collections.abc import Hashable, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ...arrays import Array

MAX_ARMS, MAX_PERIODS = 500, 10_000
NUMERIC_DATE = re.compile(r"(\d{1,2})([-./])(\d{1,2})\2(\d\d){1,2}\b")
NUMBER = re.compile(r"[-+]?\d+(\.\d+)?")
INVISIBLE = str.maketrans("\xa0", " ", "\0\ufeff")  # joined exports keep their byte-order marks
OTHER_DATE = re.compile(
    r"\d{4}([-./])\d{1,2}\1\d|20\d\d[01]\d[0-3]\d$"
    r"|([a-z]+,? )?(\d+[-/ ][a-z]{3,}|[a-z]{3,} \d+),?[-/ ](\d{4}|\d\d$)"
)


class Labelled(NamedTuple):
    codes: Array  # [row]: a position in ``labels``, or -1 for an empty cell
    labels: list[Hashable]
    declared: int  # how many of them, at the front, the user named in arms=


def tidy(text: str) -> str:
    """Drop the differences that nobody can see: outer spaces, no-break spaces, split accents."""
    return unicodedata.normalize("NFC", text).translate(INVISIBLE).strip()


def key(label: Hashable) -> str:
    """What makes two labels the same arm. A file holds only text, so 1 and "1" agree."""
    is_whole = isinstance(label, float) and label.is_integer()
    return f"{label:.0f}" if is_whole else tidy(str(label))


def alike(text: str) -> str:
    """A looser key, under which "Mon" matches "mon", and "01" matches "1.0"."""
    return re.sub(r"^0*(\d+)(\.0)?$", r"\1", " ".join(text.casefold().split()))


def spelt_as_in(known: Sequence[Hashable], label: Hashable) -> Hashable:
    """The log's own spelling of a label, such as "9.50" for 9.5."""
    equal = [k for k in known if key(k) == key(label)] or [
        k for k in known if isinstance(k, str) and NUMBER.fullmatch(k) and float(k) == label
    ]
    return equal[0] if len(equal) == 1 else label


def skeleton(label: Hashable) -> str:
    """What is left of a label without its case, spaces, quotes or a closing stop."""
    text = key(label)
    with contextlib.suppress(UnicodeError):  # one foreign byte turns a whole file's é into Ã©
        text = text.encode("cp1252").decode()
    return re.sub(r"[ _'\"]|[.,;:]+$", "", alike(unicodedata.normalize("NFKC", text)))


def natural_order(name: str) -> Any:
    """Sorts "B2" before "B10", and -10 before -5."""
    parts = re.split(r"((?:^-)?\d+(?:\.\d+)?)", name.casefold())
    return [(1, float(p), "") if i % 2 else (0, 0.0, p) for i, p in enumerate(parts)], name


def require_few(column: pd.Series[Any], count: int, limit: int, advice: str) -> None:
    if count > limit:
        raise ValueError(
            f"column {column.name!r} has {count:,} distinct values, "
            f"and the limit is {limit:,}; {advice}"
        )


def read_arms(column: pd.Series[Any], declared: Sequence[Hashable]) -> Labelled:
    """The declared arms, then the rest in natural order, or in that of an ordered categorical."""
    codes, found = pd.factorize(column)
    count = len(found) - found.isin([""]).sum()
    require_few(column, int(count), MAX_ARMS, "is it really the column of arms?")
    cells = [cell.item() if isinstance(cell, np.generic) else cell for cell in found]
    if found.dtype == np.float32:  # or 9.99 would become 9.989999771118164
        cells = [float(str(cell)) for cell in np.asarray(found)]
    typed = {key(cell): tidy(cell) if isinstance(cell, str) else cell for cell in reversed(cells)}

    arms = {key(spelt_as_in(list(typed.values()), label)): label for label in declared}
    if len(arms) < len(declared) or "" in arms:
        raise ValueError(f"arms={list(declared)} has an empty or a repeated label")
    arms = {name: label if key(label) == name else name for name, label in arms.items()}
    ordered = isinstance(column.dtype, pd.CategoricalDtype) and column.dtype.ordered
    for name in map(key, column.cat.categories) if ordered else sorted(typed, key=natural_order):
        if name and name in typed:
            arms.setdefault(name, typed[name])
    if len(arms) > MAX_ARMS:
        raise ValueError(f"there are {len(arms):,} arms, and the limit is {MAX_ARMS}")
    places = pd.Index(list(arms)).get_indexer(pd.Index([*map(key, cells), ""]))
    return Labelled(places[codes], list(arms.values()), len(declared))


def read_periods(column: pd.Series[Any]) -> tuple[Array, bool]:
    """Each row's period, or -1; and whether they are in order, as numbers and dates can be.

    Spellings of one date are merged when that is certain. Where it is not, they stay apart:
    splitting a period costs a little precision, while joining two could invent a winner.
    """
    if column.dtype.kind in "biufmM" or isinstance(column.dtype, pd.PeriodDtype):
        return pd.factorize(column, sort=True)[0], True
    codes, cells = pd.factorize(column)
    text = pd.Series(np.asarray(cells)).astype(str).str.strip()
    with contextlib.suppress(ValueError):  # whole numbers and ISO dates can be read all at once
        if text.str.fullmatch(r"\d*").all():
            return np.append(pd.factorize(pd.to_numeric(text), sort=True)[0], -1)[codes], True
        if text.str.match(r"\d{4}-\d\d-\d\d|$").all():
            times = pd.to_datetime(text, format="ISO8601", utc=True)
            return np.append(read_periods(times)[0], -1)[codes], True
    if len(cells) > MAX_PERIODS:  # other times are read one by one, so only to the hour
        hours, cells = pd.factorize(text.str.replace(r":\d\d(:[\d.]+)?", ":00", n=1, regex=True))
        codes = np.append(hours, -1)[codes]
    require_few(column, len(cells), MAX_PERIODS, "cut times down to days or batches")
    texts = [alike(key(cell)) for cell in cells]
    dates = [match for text in texts if (match := NUMERIC_DATE.match(text))]
    day_first = any(int(date[1]) > 12 or date[2] == "." for date in dates)
    month_first = any(int(date[3]) > 12 for date in dates)

    def period_key(text: str) -> Hashable:
        numeric = bool(NUMERIC_DATE.match(text))
        if not (day_first != month_first if numeric else OTHER_DATE.match(text)):
            return text or None
        with warnings.catch_warnings(action="ignore"):  # pandas comments on formats it infers
            date = pd.to_datetime(
                text.upper(), dayfirst=numeric and day_first, errors="coerce", utc=True
            )
        return text if pd.isna(date) else date

    keys = pd.Series([*map(period_key, texts), None], dtype=object)
    ordered = not any(isinstance(k, str) for k in keys)
    return pd.factorize(keys, sort=ordered)[0][codes], ordered
