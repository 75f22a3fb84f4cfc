"""Where a table's bytes come from: a file, perhaps gzipped, a member of a zip, or a pipe."""

import gzip
import hashlib
import io
import sys
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path, PurePath
from typing import IO

from plausibly.errors import InputError
from plausibly.files import refuse_address
from plausibly.wording import printable

# The most that a pipe or a compressed file may hold. Either is unpacked into memory.
MAX_UNPACKED = 2**30


@dataclass(frozen=True)
class File:
    """One input of a load."""

    name: str  # for messages
    stem: str
    format: str  # its suffix, without the dot and any .gz
    origin: str  # the same whenever this file is loaded, and for no other
    content: Path | bytes
    has_siblings: bool = False  # it is one of several that make a table

    @classmethod
    def at(cls, path: Path, home: Path, format: str | None = None) -> "File":
        """Take the file, or standard input for `-`. Origins are relative to the folder `home`."""
        refuse_address("The file", path)
        is_stdin = str(path) == "-"
        name = "stdin" if is_stdin else _text(path)
        if not is_stdin and (path.is_dir() or not path.exists()):
            raise InputError(f"There is no file {name}. Check its name.")
        suffixes = f"{Path(name).name}{'.' + format if format else ''}".lower().split(".")[1:]
        is_gzip = "gz" in (path.suffix.lower()[1:], *suffixes[-1:])
        plain = Path(name).with_suffix("") if path.suffix.lower() == ".gz" else Path(name)
        format = next((suffix for suffix in reversed(suffixes) if suffix != "gz"), "")

        is_file = not is_stdin and path.is_file()
        content: Path | bytes = path
        if is_gzip or not is_file:
            with sys.stdin.buffer if is_stdin else path.open("rb") as stream:
                content = _unpack(name, stream, is_gzip)
        if isinstance(content, bytes) and not is_file:
            origin = f"pipe-{hashlib.sha256(content).hexdigest()[:12]}"
        else:
            full, home = path.parent.resolve() / plain.name, home.resolve()
            origin = _text(full.relative_to(home) if full.is_relative_to(home) else full)
        return cls(name, plain.stem, format, origin, content)

    def open(self) -> IO[bytes]:
        """Open the file from its start."""
        content = self.content
        return content.open("rb") if isinstance(content, Path) else io.BytesIO(content)

    @contextmanager
    def open_text(self, encoding: str) -> Iterator[IO[str]]:
        """Open the file as text, with its line ends as they are."""
        try:
            with self.open() as binary:
                yield io.TextIOWrapper(binary, _checked(encoding), newline="")
        except UnicodeError:
            raise InputError(
                f"{self.name} is not {encoding.removesuffix('-sig').upper()} text. Save it as "
                "UTF-8, or name its encoding, as in --encoding cp1252 or --encoding utf-16. That "
                "applies to every file of a load. If this one is not plain text, name its --format."
            ) from None

    @contextmanager
    def open_zip(self) -> Iterator[zipfile.ZipFile]:
        """Open the file as a zip archive, which a workbook is too."""
        with self.open() as binary, zipfile.ZipFile(binary) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED:
                raise InputError(
                    f"{self.name} unpacks to more than {MAX_UNPACKED:,} bytes, which is the "
                    "limit. Save its tables as plain CSV files."
                )
            yield archive

    def members(self) -> dict[PurePath, "File"]:
        """Return the files of a zip archive."""
        try:
            with self.open_zip() as archive:
                names = sorted(name for name in archive.namelist() if not name.endswith("/"))
                return {PurePath(n): self._member(PurePath(n), archive.read(n)) for n in names}
        except (zipfile.BadZipFile, zlib.error, RuntimeError, EOFError) as error:
            raise InputError(f"{self.name} can't be read as zip. Unpack it. ({error})") from None

    def _member(self, path: PurePath, content: bytes) -> "File":
        return replace(
            self,
            name=f"{self.name}/{_text(path)}",
            stem=printable(path.stem),
            format=path.suffix.lower()[1:],
            origin=f"{self.origin}/{_text(path)}",
            content=content,
        )


def _text(path: PurePath) -> str:
    return printable(path.as_posix().encode(errors="backslashreplace").decode())


def _checked(encoding: str) -> str:
    try:
        "".encode(encoding)
    except LookupError:
        raise InputError(f"--encoding {encoding} is unknown. Try cp1252 or utf-16.") from None
    return "utf-8-sig" if encoding.lower() in ("utf-8", "utf8") else encoding


def _unpack(name: str, stream: IO[bytes], is_gzip: bool) -> bytes:
    try:
        content = (gzip.GzipFile(fileobj=stream) if is_gzip else stream).read(MAX_UNPACKED + 1)
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise InputError(f"{name} can't be read as gzip. Compress it again. ({error})") from None
    if len(content) > MAX_UNPACKED:
        raise InputError(
            f"{name} holds more than {MAX_UNPACKED:,} bytes, the limit for a pipe or a compressed "
            "file. Split it, or load it as a plain file."
        )
    return content
