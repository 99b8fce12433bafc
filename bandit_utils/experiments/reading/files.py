"""Take the columns that the user names from a DataFrame, or from a CSV or TSV file."""

from __future__ import annotations

import bz2
import contextlib
import csv
import gzip
import io
import lzma
import os
import re
import warnings
import zipfile
import zlib
from collections.abc import Hashable, Iterator, Mapping, Sequence
from itertools import islice, pairwise, zip_longest
from os.path import expanduser
from typing import Any, NamedTuple

import chardet
import numpy as np
import pandas as pd

from .labels import tidy
from .numbers import NumberReader, legible
from .shapes import EMPTY_CELLS, is_outcome

# A log has too few words to tell one national code page from another: those need encoding=.
ENCODINGS = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"]
SEPARATORS = ",;\t|"
HEAD_BYTES, HEAD_LINES = 2**20, 100  # searched for the header before the rest is read
NOT_CSV = "the file is not text in rows and columns; save it as CSV, or pass a DataFrame"


class Header(NamedTuple):
    names: list[str]
    separator: str
    row: int  # counted from 1


def read_columns(
    source: object, wanted: Mapping[str, Hashable], decimal: str | None, encoding: str | None
) -> tuple[dict[str, pd.Series[Any]], list[pd.Series[Any]], NumberReader]:
    """The columns ``wanted`` for each role, such as "arm"; the others; and a reader of numbers.

    Rows are numbered as in a spreadsheet, or keep the DataFrame's index.
    """
    if isinstance(source, pd.DataFrame):
        levels = [n for n in source.index.names if n is not None and n not in source.columns]
        frame = source.reset_index(levels).set_axis(source.index) if levels else source
        places, reader = locate(list(frame.columns), wanted), NumberReader(decimal, None, [])
    else:
        header = find_header(source, list(wanted.values()), encoding)
        places, reader = locate(header.names, wanted), NumberReader(decimal, header.separator, [])
        with as_text(unpacked(source), encoding, "strict") as text:
            frame = read_table(text, header, places, decimal).set_axis(header.names, axis=1)
        if encoding is None and text.encoding == "Windows-1252":
            reader.notes.append("Read as Windows-1252. If labels look wrong, set encoding=.")
    others = [frame.iloc[:, i] for i in range(frame.shape[1]) if i not in places.values()]
    return {role: frame.iloc[:, i] for role, i in places.items()}, others, reader


def unpacked(source: object, size: int = -1) -> bytes:
    """The first ``size`` bytes of a file, or of the one file compressed in it."""
    if not isinstance(source, str | os.PathLike | bytes):
        raise TypeError(f"source must be a DataFrame, a path or bytes, not {type(source).__name__}")
    file = io.BytesIO(source) if isinstance(source, bytes) else io.FileIO(expanduser(source))
    with file:
        magic, _ = file.read(4), file.seek(0)
        try:
            if magic == b"PK\3\4":
                archive = zipfile.ZipFile(file)
                (name,) = (n for n in archive.namelist() if not n.startswith("__MACOSX/"))
                return archive.open(name).read(size)
            for start, module in {b"\x1f\x8b": gzip, b"BZh": bz2, b"\xfd7zX": lzma}.items():
                if magic.startswith(start):
                    return bytes(module.open(file).read(size))
        except (OSError, EOFError, ValueError, zlib.error, lzma.LZMAError, zipfile.BadZipFile):
            raise ValueError(NOT_CSV) from None
        return bytes(file.read(size))


@contextlib.contextmanager
def as_text(content: bytes, encoding: str | None, errors: str) -> Iterator[io.TextIOWrapper]:
    if encoding is None:
        found = chardet.detect(content, max_bytes=len(content) + 1, include_encodings=ENCODINGS)
        if (encoding := found["encoding"]) is None:
            raise ValueError(NOT_CSV)
    try:
        yield io.TextIOWrapper(io.BytesIO(content), encoding, errors)
    except UnicodeError:
        raise ValueError(f"the file is not in {encoding}; set encoding= to what it is in") from None
    except csv.Error:
        raise ValueError(NOT_CSV) from None


def column_names(source: object, encoding: str | None = None) -> list[str]:
    """The names in the line of a file that looks most like its header."""
    return [name for name in find_header(source, [], encoding).names if name]


def find_header(source: object, wanted: Sequence[Hashable], encoding: str | None) -> Header:
    """The first line that holds the wanted names under some separator, or else the likeliest."""
    with as_text(unpacked(source, HEAD_BYTES), encoding, "replace") as text:
        lines = list(islice(text, HEAD_LINES))
        if lines and re.match(r'\s*(\[\s*)?\{\s*"', "".join(lines[:3])):  # JSON
            raise ValueError(NOT_CSV)
        readings = {s: [list(map(tidy, row)) for row in records(lines, s)] for s in SEPARATORS}
    keys = {loosely(name) for name in wanted}
    for row, versions in enumerate(zip_longest(*readings.values(), fillvalue=list[str]()), start=1):
        for separator, names in zip(SEPARATORS, versions, strict=True):
            if keys and keys <= set(map(loosely, names)):
                return Header(names, separator, row)
    separator = max(SEPARATORS, key=lambda s: evenness(readings[s]))
    row = likeliest_header(readings[separator])
    return Header(readings[separator][row], separator, row + 1)


def evenness(lines: list[list[str]]) -> tuple[int, int]:
    """How many lines have the commonest width of two cells or more, and then that width."""
    widths = np.bincount(list(map(len, lines)), minlength=3)[2:]
    return int(widths.max()), int(widths.argmax())


def likeliest_header(lines: list[list[str]]) -> int:
    """The line that is no wider than the data and has most words, with a bonus for heading them."""
    values = {
        i: sum(map(is_outcome, s)) for i, s in enumerate(lines) if re.search(r"\w", "".join(s))
    }
    if not values:
        raise ValueError("the file is empty")
    width = max((len(lines[i]) for i, count in values.items() if count), default=np.inf)
    heads_data = {i for i, below in pairwise(values) if values[i] == 0 < values[below]}

    def merit(i: int) -> tuple[bool, float]:
        words = sum(any(map(str.isalpha, cell)) and not is_outcome(cell) for cell in lines[i])
        return len(lines[i]) <= width, words + 1.5 * (words > 1 and i in heads_data)

    return max(values, key=merit)


def read_table(text: Any, header: Header, places: dict[str, int], mark: str | None) -> pd.DataFrame:
    # Categories are quick for a few labels, but they get sorted, which is slow for many.
    as_typed = {i: "category" if role == "arm" else "object" for role, i in places.items()}
    # pandas reads a long column of plain numbers quickly. numbers.py reads the rest, and counts.
    marks = mark or ("." if header.separator == "," else ".,")
    for mark in "" if "trials" in places else marks:
        with contextlib.suppress(ValueError):
            body = read_body(text, header, as_typed | {places["reward"]: "float64"}, mark)
            if len(marks) == 1 or not in_doubt(body[places["reward"]]):
                break
    else:
        body = read_body(text, header, as_typed, ".")
    content = text.buffer.getvalue()
    if b'"' in content and max(map(content.count, b"\r\n")) > header.row + len(body):
        refuse_swallowed_rows(body, header.separator, places["arm"])
    return body


def in_doubt(column: pd.Series[Any]) -> bool:
    """Whether every mark in the column could have marked thousands, as in 1.234."""
    sizes = np.abs(column.dropna().to_numpy())
    possible = np.where(sizes < 1000, sizes.round(3), sizes.round()) == sizes
    return bool(sizes.max(initial=0) > 1 and possible.all())


def refuse_swallowed_rows(body: pd.DataFrame, separator: str, arm: int) -> None:
    """A cell may span several lines, but two stray quotes make one cell of all the rows between."""
    arms = {tidy(label) for label in body[arm].unique()} - {""}
    for _, column in body.select_dtypes(exclude="number").items():
        for row, cell in column[["\n" in str(cell) for cell in column.tolist()]].items():
            pieces = map(tidy, cell.replace("\n", separator).split(separator))
            if cell.count(separator) >= body.shape[1] - 1 and not arms.isdisjoint(pieces):
                raise ValueError(
                    f"row {row} opens a quote that takes in the rows after it, as part of the "
                    f"cell {cell!r:.40}; close that quote, or remove it"
                )


def records(lines: Any, separator: str) -> Any:
    return csv.reader(lines, delimiter=separator, skipinitialspace=True)


def loosely(name: Hashable) -> str:
    return tidy(str(name)).casefold()


def locate(names: Sequence[Hashable], wanted: Mapping[str, Hashable]) -> dict[str, int]:
    """Each role's position among ``names``. Letter case and stray spaces only break ties."""
    places: dict[str, int] = {}
    for role, name in wanted.items():
        alike = [i for i, other in enumerate(names) if loosely(other) == loosely(name)]
        matches = [i for i in alike if names[i] == name] or alike
        if len(matches) != 1:
            real = ", ".join(repr(other) for other in names if other != "")
            problem = "more than one column" if matches else "no column"
            raise ValueError(f"{role}={name!r} names {problem}; the columns are {legible(real)}")
        if matches[0] in places.values():
            raise ValueError(f"{role}={name!r} names a column that already has another role")
        places[role] = matches[0]
    return places


def read_body(text: Any, header: Header, dtypes: dict[int, Any], decimal: str) -> pd.DataFrame:
    """The rows below the header, with columns numbered from 0."""
    text.seek(0)
    list(islice(records(text, header.separator), header.row))
    # ``usecols`` would hide a row with too many cells, such as an unquoted 1,250.00. So every
    # column is read, with a spare one to catch any overflow.
    spare = len(header.names)
    empty: Any = {i: EMPTY_CELLS for i in range(spare) if dtypes.get(i, "float64") == "float64"}
    # A row of our own takes the header's place. Its words stop pandas from turning 01 into 1.
    first = header.separator.join("0" if i in empty else "word" for i in range(spare + 1))
    advice = f"has more cells than the header; put quotes round cells with {header.separator!r}"
    try:
        with warnings.catch_warnings(action="ignore", category=pd.errors.DtypeWarning):
            body: pd.DataFrame = pd.read_csv(
                Preceded(first + "\n", text),
                sep=header.separator,
                decimal=decimal,
                names=range(spare + 1),
                dtype=dtypes | {spare: "S1"},
                keep_default_na=False,
                na_values=empty,
                skip_blank_lines=False,
                skipinitialspace=True,
            ).iloc[1:]
    except pd.errors.ParserError as error:
        if line := re.search(r"fields in line (\d+)", str(error)):
            raise ValueError(f"row {header.row + int(line[1]) - 1} {advice}") from None
        if line := re.search(r"string starting at row (\d+)", str(error)):
            row = header.row + int(line[1])
            raise ValueError(f"row {row} opens a quote that is never closed") from None
        raise
    body.index += header.row
    if (overflows := body[spare].to_numpy() != b"").any():
        raise ValueError(f"row {body.index[int(overflows.argmax())]} {advice}")
    return body.drop(columns=spare)


class Preceded(io.StringIO):
    """Reads as ``first`` and then the rest of ``text``, without copying it."""

    def __init__(self, first: str, text: io.TextIOWrapper) -> None:
        super().__init__(first)
        self.text = text

    def read(self, size: int | None = -1) -> str:
        return super().read(size) or self.text.read(size)
