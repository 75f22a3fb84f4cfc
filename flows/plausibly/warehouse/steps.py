"""A folder of queries that read one another's results by name."""

from pathlib import PurePosixPath
from types import SimpleNamespace
from typing import Any

from plausibly.warehouse.saved import WHOLE, Parts, Saved
from plausibly.warehouse.sql import Relation
from plausibly.warehouse.staging import Staging


class Steps:
    """Runs the files of a folder in sql/, and passes each of them all that is `known`.

    That is what the caller gave, and each earlier result under its file's name: `{{ places }}` is
    the latest result of places.sql. Further arguments to a method are for that one file.
    """

    def __init__(self, staging: Staging, folder: str, /, **known: object) -> None:
        self.staging, self.folder = staging, PurePosixPath(folder)
        self.known: dict[str, Any] = known

    def __getitem__(self, name: str) -> Saved:
        saved: Saved = self.known[name]
        return saved

    def give(self, **known: object) -> None:
        """Make more relations and values known."""
        self.known |= known

    def within(self, subfolder: str, /, **known: object) -> "Steps":
        """Go on in a subfolder, which knows all that is known here but adds nothing to it."""
        return Steps(self.staging, str(self.folder / subfolder), **self.known | known)

    def query(self, name: str, /, **arguments: object) -> Relation:
        """Return a file's query, which runs each time that it is read."""
        rows = self.staging.query(str(self.folder / name), **self.known | arguments)
        self.known[name] = rows
        return rows

    def save(self, name: str, parts: Parts = WHOLE, /, **arguments: object) -> Saved:
        """Run a file's query once for each part, and keep its result."""
        rows = self.staging.save(str(self.folder / name), parts, **self.known | arguments)
        self.known[name] = rows
        return rows

    def row(self, name: str, /, **arguments: object) -> SimpleNamespace:
        """Return the one row of a file's query."""
        return self.staging.row(str(self.folder / name), **self.known | arguments)
