"""Read cells as people write them: yes, 1,234.50, 1.234,50 €, (12).

A million amounts have only a few shapes, such as $1,101.11. Each shape is parsed once, and says
where the digits stand in all its cells.
"""

from __future__ import annotations

import re
import unicodedata
from typing import NamedTuple

import numpy as np
import pandas as pd

from ...arrays import Array

EMPTY_CELLS = ["", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NULL", "null", r"\N", "None", "<NA>"]
YES = "true yes t y wahr ja vrai oui verdadero verdadeiro vero sí sì si sim waar"
NO = "false no f n falsch nein faux non falso não onwaar nee"
WORDS = dict.fromkeys(YES.split(), 1.0) | dict.fromkeys(NO.split(), 0.0)
WORDS |= dict.fromkeys(map(str.casefold, EMPTY_CELLS), np.nan)
CURRENCY = r"[A-Z]{0,2}[$¢£¥\u20a0-\u20c0]"
AMOUNT = re.compile(
    rf"[-+(\s]*+(?P<before>{CURRENCY}|[A-Z]{{3}}|kr\.?)?[-(\s]*+"
    r"(?P<digits>[.,]?\d(?:[\d.,' ]*\d)?\.?(?:[eE][-+]?\d+)?)"
    rf"-?\s*+(?P<after>{CURRENCY}|%|[^\W\d_]+\.?)?\)?\s*"
)
ACCOUNTING_ZERO = re.compile(rf"\s*({CURRENCY}\s*-|-\s*{CURRENCY})\s*")  # Excel's 0 in that format
# Digits with T for the thousands mark and D for the decimal one; 1,00,000 fits too.
GROUPED = r"(?:\d*|[1-9]\d{0,2}(?:[T' ] *+\d{2,3})*[T' ] *+\d{3})(?:[D]\d*)?(?:[eE][-+]?\d+)?"
DIGITS = [re.compile(GROUPED.replace("T", t).replace("D", d)) for t, d in (",.", ".,")]
WITHOUT_GROUPS = {".": str.maketrans("", "", ",' "), ",": str.maketrans(",", ".", ".' ")}
TO_SHAPE = bytes.maketrans(b"23456789", b"11111111")  # 0 stays: 0.125 has no thousands mark


class Shape(NamedTuple):
    point: bool = True  # whether it can be read with a decimal point
    comma: bool = True
    word: float = -1  # 1 for yes, 0 for no and NaN for an empty cell
    sign: int = 1
    start: int = 0  # of its digits, in bytes
    end: int = 0
    unit: str = ""


def describe(text: str) -> Shape:
    if (word := text.strip().casefold()) in WORDS or ACCOUNTING_ZERO.fullmatch(text):
        return Shape(word=WORDS.get(word, -1))
    signs = "".join(re.findall(r"(?<![\d.][eE])[-+()]", text))
    if not (match := AMOUNT.fullmatch(text)) or signs not in ("", "+", "-", "()"):
        return Shape(False, False)
    point, comma = (bool(digits.fullmatch(match["digits"])) for digits in DIGITS)
    unit = (match["before"] or "") + (match["after"] or "")
    start, end = (len(text[:place].encode()) for place in match.span("digits"))
    return Shape(point, comma, -1, 1 if signs in "+" else -1, start, end, unit)


def is_outcome(text: str) -> bool:
    shape = describe(text)
    return (shape.point or shape.comma) and not np.isnan(shape.word)


class Cells:
    """``shapes`` has a row for each distinct :class:`Shape`, and ``codes`` one for each cell."""

    def __init__(self, cells: list[object]) -> None:
        text = unicodedata.normalize("NFKC", "\0".join(map(str, cells)))
        if text.count("\0") >= len(cells):
            raise ValueError("a cell that should hold a number holds a NUL character")
        text = text.replace("−", "-").replace("–", "-").replace("’", "'")
        self.content = text.encode(errors="replace")
        shaped = self.content.translate(TO_SHAPE).split(b"\0")
        self.codes, self.found = pd.factorize(np.fromiter(shaped, object))
        names = list(map(bytes.decode, self.found))
        self.shapes = pd.DataFrame(map(describe, names), names)

    def values(self, mark: str) -> Array:
        """Each cell as a number, given a decimal mark that they all fit."""
        spans = zip(self.found, self.shapes["start"], self.shapes["end"], strict=True)
        masks = np.array(
            [("0" * i + "1" * (j - i)).ljust(len(s), "0") for s, i, j in spans], object
        )
        keep = np.frombuffer("1".join(masks[self.codes].tolist()).encode(), np.uint8) == ord("1")
        digits = "\0" + np.frombuffer(self.content, np.uint8)[keep].tobytes().decode()
        digits = digits.translate(WITHOUT_GROUPS[mark]).replace("\0", " 0")  # a word has none
        word, sign = (self.shapes[field].to_numpy()[self.codes] for field in ("word", "sign"))
        return np.where(word < 0, sign * np.fromiter(map(float, digits.split()), float), word)
