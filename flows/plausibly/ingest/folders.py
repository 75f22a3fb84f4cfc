"""Which files a load takes from a folder, a glob or a zip archive."""

import glob
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path, PurePath
from typing import NamedTuple

from plausibly.errors import InputError
from plausibly.files import refuse_address
from plausibly.ingest.formats.file import File
from plausibly.ingest.formats.preflib import redundant_files
from plausibly.ingest.formats.suffixes import READERS, named_format
from plausibly.ingest.reading import Reading
from plausibly.ingest.tools import TOOLS
from plausibly.ingest.tools.export import AnyPath
from plausibly.wording import counted, listed, printable

_FEW_BYTES = 8


class FoundFiles(NamedTuple):
    """The files of a load, and those that were passed over."""

    paths: list[Path]
    are_many: bool  # they are, or may come to be, the parts of one table
    passed: list[Path]


def find_files(paths: Sequence[Path], reading: Reading) -> FoundFiles:
    """Return the files, with each folder and glob replaced by the tables in it, in order."""
    found, passed, are_many = [], [], len(paths) > 1
    for path in paths:
        refuse_address("The file", path)
        if not path.is_dir() and (path.exists() or glob.escape(str(path)) == str(path)):
            found.append(path)
            continue
        named_so = glob.glob(str(path), recursive=True)  # noqa: PTH207 (the pattern may be absolute)
        matches = [path] if path.is_dir() else sorted(map(Path, named_so))
        within = [file for match in matches if match.is_dir() for file in _below(match)]
        named = [file for file in matches if file.is_file() and not file.name.startswith("~$")]
        every = list(dict.fromkeys([*named, *within]))
        # A glob that names a suffix has said which files it means.
        kept = {*_tables(every, reading), *([] if path.name.endswith("*") else named)}
        if not kept:
            others = f"It has only {listed([file.name for file in every])}; name their --format."
            remedy = others if every else "Check its name."
            raise InputError(f"There is no file to load in {printable(str(path))}. {remedy}")
        kept = {file for file in kept if not is_empty(file)} or kept
        found += [file for file in every if file in kept]
        passed += [file for file in every if file not in kept]
        are_many = True
    copies = redundant_files({path: File(path.name, "", "", "", path) for path in found})
    found = [path for path in dict.fromkeys(found) if path not in copies]
    return FoundFiles(found, are_many, [*passed, *copies])


def passing_over(paths: Sequence[PurePath]) -> list[str]:
    """Return what to say of the files that a load does not read."""
    n, names = len(paths), [path.name for path in paths]
    return [f"Passed over {counted(n, 'other file')}: {listed(names)}."] * bool(n)


def is_empty(content: Path | bytes) -> bool:
    """Whether a file has no rows, as Spark writes for an empty shard and doccano for a member."""
    if isinstance(content, Path):
        return content.stat().st_size < _FEW_BYTES and is_empty(content.read_bytes())
    return len(content) < _FEW_BYTES and content.strip() in (b"", b"[]")


def open_files(
    path: Path, home: Path, reading: Reading, *, are_many: bool
) -> tuple[list[File], list[PurePath]]:
    """Return a file, or if it is a zip archive, the tables in it and the files to pass over."""
    format = named_format(reading)
    if path.suffix.lower() != ".zip":
        return [replace(File.at(path, home, format), has_siblings=are_many)], []
    archive = File.at(path, home)
    members = {name: file for name, file in archive.members().items() if not _is_hidden(name)}
    if not (names := _tables(members, reading)):
        raise InputError(f"{archive.name} holds no table that Plausibly reads. Unpack it.")
    has_siblings, copies = are_many or len(names) > 1, redundant_files(members)
    names = [n for n in names if n not in copies and not is_empty(members[n].content)] or names
    files = [
        replace(members[name], has_siblings=has_siblings, format=format or members[name].format)
        for name in names
    ]
    return files, sorted(members.keys() - names)


def _below(folder: Path) -> Iterator[Path]:
    for path in sorted(folder.iterdir()):
        if _is_hidden(PurePath(path.name)):
            continue
        if path.is_dir():
            yield from () if path.is_symlink() else _below(path)
        elif path.is_file():
            yield path


def _is_hidden(path: PurePath) -> bool:
    """Spark, macOS and an open Excel leave such files beside the real ones."""
    return any(p.startswith((".", "_", "~$")) or p.endswith(".duckdb.work") for p in path.parts)


def _tables(paths: Iterable[AnyPath], reading: Reading) -> list[AnyPath]:
    def is_table(path: PurePath) -> bool:
        suffix = PurePath(path.name.lower().removesuffix(".gz")).suffix[1:]
        is_known = suffix in READERS or suffix == "zip" or bool(reading.format and not suffix)
        return is_known and not path.name.lower().startswith(("readme", "license"))

    tables = [path for path in paths if is_table(path)]
    for tool in TOOLS:
        tables = tool.pick_files(tables, reading.table)
    return tables
