"""PrefLib's formats .soc, .soi, .toc and .toi, and .cat, whose categories are ties, best first."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress

import polars as pl

from plausibly.errors import InputError
from plausibly.ingest.cells import Cells, as_frame
from plausibly.ingest.formats.file import File
from plausibly.ingest.reading import Reading
from plausibly.ingest.tables import LABELS, MATCHES, RANKINGS
from plausibly.ingest.tools.export import AnyPath
from plausibly.wording import quoted

PREFLIB = "soc", "soi", "toc", "toi", "cat"

_HEADER_BYTES = 2**14
_ORIGINAL = re.compile(rb"(?im)^#[ \t]*RELATES TO[ \t]*:[ \t]*(\S+)")
_NAME = re.compile(r"#\s*ALTERNATIVE\s+NAME\s+(\d{1,9})\s*:(.*)", re.IGNORECASE)
_VOTERS = re.compile(r"#\s*NUMBER\s+VOTERS\s*:\s*(\d{1,18})", re.IGNORECASE)
_GROUP = r"(?:\d{1,9}|\{(?:\d{1,9}(?>,\d{1,9})*+)?\})"
_ORDER = re.compile(rf"(\d{{1,18}}):((?:{_GROUP}(?>,{_GROUP})*+)?),?")


def redundant_files(files: Mapping[AnyPath, File]) -> list[AnyPath]:
    """Return the paths of a data set's info.txt, and of the files derived from another there."""
    found: list[AnyPath] = []
    for path in (path for path in files if path.suffix.lower()[1:] in PREFLIB):
        found += [path.parent / "info.txt", path.parent / "metadata.csv"]
        with suppress(OSError), files[path].open() as content:  # reading it will say why
            for name in _ORIGINAL.findall(content.read(_HEADER_BYTES)):
                original = path.parent / name.decode(errors="replace")
                is_read = original in files and original.suffix.lower()[1:] in PREFLIB
                found += [path] * (is_read and original not in (path, *found))
    return [path for path in dict.fromkeys(found) if path in files]


def read_preflib(file: File, reading: Reading) -> Cells:
    """Read the orders as one case, or for the catalogue the alternatives."""
    if not (read := _READERS.get(reading.table)):
        raise InputError(f"{file.name} is a PrefLib file. Load it as rankings or labels.")
    reading.refuse_arranging(file.name)
    with file.open_text(reading.encoding) as content:
        lines = {at: text for at, line in enumerate(content, start=1) if (text := line.strip())}
        if any("\0" in line for line in lines.values()):
            raise UnicodeError
    return read(file, reading, lines)


def _read_alternatives(file: File, reading: Reading, lines: dict[int, str]) -> Cells:
    frame = as_frame(["at", "label"], _alternatives(file, lines).values())
    return Cells(file, reading, "line", frame)


def _read_orders(file: File, reading: Reading, lines: dict[int, str]) -> Cells:
    names = {number: name for number, (_, name) in _alternatives(file, lines).items()}
    orders = [(at, *_order(file.name, at, line)) for at, line in lines.items() if line[0] != "#"]

    def places() -> Iterator[tuple[object, ...]]:
        for ranking, (at, count, groups) in enumerate(orders, start=1):
            if not (count and groups):
                yield at, ranking, None, None, None
            for rank, group in enumerate(groups if count else [], start=1):
                for number in group:
                    if names and number not in names:
                        raise InputError(
                            f"{file.name}, line {at}: alternative {number} has no name. Add the "
                            f"line `# ALTERNATIVE NAME {number}: …`, or mend the order."
                        )
                    yield at, ranking, names.get(number, str(number)), str(rank), str(count)

    frame = as_frame(["at", "ranking", "label", "rank", "weight"], places())
    if file.format == "cat":  # a voter gave no opinion on an alternative that is in no category
        frame = frame.with_columns(omitted=pl.lit(reading.omitted or "unseen"))
    cells = Cells(file, reading, "line", frame)
    stated = next((int(m[1]) for line in lines.values() if (m := _VOTERS.fullmatch(line))), None)
    if stated not in (None, voters := sum(count for _, count, _ in orders)):
        cells.doubt(f"{file.name} states {stated} voters, but has {voters}. Is it whole?")
    return cells


def _alternatives(file: File, lines: dict[int, str]) -> dict[int, tuple[int, str]]:
    """Return each alternative's line and name, by its number."""
    found, names = dict[int, tuple[int, str]](), set[str]()
    for at, match in ((at, m) for at, line in lines.items() if (m := _NAME.fullmatch(line))):
        number = int(match[1])
        name = match[2].strip() or str(number)
        if number in found or name in names:
            raise InputError(
                f"{file.name}, line {at}: an earlier alternative is also number {number} or called "
                f"{quoted(name)}. Tell the two apart."
            )
        found[number] = at, name
        names.add(name)
    return found


def _order(name: str, at: int, line: str) -> tuple[int, list[list[int]]]:
    """Return a line's count, and its groups from best to worst."""
    found = _ORDER.fullmatch(re.sub(r"\s*([:,{}])\s*", r"\1", line))
    if not found:
        raise InputError(
            f"{name}, line {at}: {quoted(line)} is not an order. Write a count and alternatives' "
            "numbers, as in `3: 2,{1,4},3`."
        )
    groups = (re.findall(r"\d+", group) for group in re.findall(_GROUP, found[2]))
    return int(found[1]), [[*map(int, group)] for group in groups if group]


_READERS = {RANKINGS: _read_orders, MATCHES: _read_orders, LABELS: _read_alternatives}
