"""Read a column of outcomes: 0/1, yes/no, or amounts with one unit and one decimal mark."""

from __future__ import annotations

import re
from decimal import Decimal
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ...arrays import Array
from .shapes import CURRENCY, Cells

NUMBERS = (float, int, Decimal, np.floating)
MONEY = re.compile(rf"%|{CURRENCY}|[A-Z]{{3}}")
LARGEST = 1e100  # sums of squares stay finite
NOT_A_COUNT = "is not a count, which trials= requires; amounts need a row for each unit"


class NumberReader(NamedTuple):
    """Turns columns into floats, with NaN for an empty cell, and keeps ``notes`` for the report."""

    decimal: str | None
    separator: str | None
    notes: list[str]

    def read(self, column: pd.Series[Any], counts: bool = False, totals: Any = False) -> Array:
        """``totals`` marks the rows that may be sums, which need not be yes or no as others are."""
        if column.dtype.kind == "m":
            self.notes.append(f"The figures of {column.name!r} are in seconds.")
            column = column.dt.total_seconds()
        if column.dtype.kind in "biuf":
            numbers = column.to_numpy(dtype=float, na_value=np.nan)
        else:
            numbers = self.read_text(column, counts, totals)
        refuse(column, np.abs(numbers) > LARGEST, "is infinite or too large")
        refuse(column, counts and (numbers < 0) | (np.floor(numbers) < numbers), NOT_A_COUNT)
        return numbers

    def read_text(self, column: pd.Series[Any], counts: bool, totals: Any) -> Array:
        codes, distinct = pd.factorize(np.asarray(column, object))
        texts, is_number = np.append(distinct, ""), []  # the code of a missing cell is -1
        if pd.api.types.infer_dtype(distinct) != "string":
            is_number = [i for i, cell in enumerate(distinct) if isinstance(cell, NUMBERS)]
        texts[is_number] = "1"  # a number's marks are not in doubt, so its shape must not raise any
        cells = Cells(texts.tolist())
        shapes, of_row = cells.shapes, cells.codes[codes]
        point, comma, word = (shapes[field].to_numpy() for field in ("point", "comma", "word"))
        refuse(column, ~(point | comma)[of_row], "cannot be read as a number, or as yes or no")
        mark = self.decimal or self.decimal_mark(column, shapes, of_row, counts)
        misfits = ~(point if mark == "." else comma)
        refuse(column, misfits[of_row], f"does not fit a column whose decimal mark is {mark!r}")
        numbers = cells.values(mark)
        numbers[is_number] = distinct[is_number]
        numbers = numbers[codes]

        not_zero = np.abs(numbers) > 0
        if (word >= 0).any():
            problem = f"is an amount in a column with {shapes.index[word >= 0][0]!r}"
            refuse(column, (not_zero & (numbers != 1)) > totals, problem)
        money = shapes["unit"].map(MONEY.fullmatch).notna().to_numpy()
        refuse(column, counts and money[of_row], NOT_A_COUNT)
        self.check_units(column, shapes["unit"].to_numpy(), of_row, not_zero)
        return np.asarray(numbers)

    def decimal_mark(self, column: pd.Series[Any], shapes: Any, of_row: Array, counts: bool) -> str:
        """The mark that the column's own cells show. 12,5 shows one, while 1,234 does not."""
        if len(telling := shapes["point"][shapes["point"] != shapes["comma"]]):
            return "." if telling.iloc[0] else ","
        if not (doubtful := shapes.index.str.contains(r"[.,]\d")[of_row]).any():
            return "."
        example = str(column.iloc[doubtful.argmax()])
        if counts:
            return "." if "," in example or self.separator == "," else ","
        if self.separator != ",":
            refuse(column, doubtful, "can be read in two ways; pass decimal='.' or decimal=','")
        if "," in example:
            self.notes.append(
                f"The comma in {example!r} was taken to mark thousands. "
                "If it marks decimals, pass decimal=','."
            )
        return "."

    def check_units(self, column: pd.Series[Any], units: Any, of_row: Any, not_zero: Any) -> None:
        """One unit a column. Only a currency sign may be left off: 2k beside 950 is not 2."""
        if (marked := not_zero & (units != "")[of_row]).any():
            unit, example = units[of_row[marked.argmax()]], column.iloc[marked.argmax()]
            allowed = [unit, ""] if re.fullmatch(CURRENCY, unit) else [unit]
            others = not_zero & ~np.isin(units, allowed)[of_row]
            refuse(column, others, f"is not in the same unit as {example!r}")
            if "" not in allowed:
                self.notes.append(f"The figures of {column.name!r} are in {unit!r}.")


def legible(text: str) -> str:
    return text if text.isascii() else f"{text} (if that looks garbled, set encoding=)"


def refuse(column: pd.Series[Any], rows: Any, problem: str) -> None:
    """Name the first of ``rows``, a mask, if it marks any."""
    if np.any(rows):
        row, cell = column.index[rows.argmax()], str(column.iloc[rows.argmax()])
        raise ValueError(f"row {row}, column {column.name!r}: {legible(f'{cell!r} {problem}')}")
