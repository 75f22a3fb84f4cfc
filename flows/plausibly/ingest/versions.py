"""Whether a file whose rows have no ids is one that was loaded before, a copy of one, or new."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import count
from math import exp, lgamma, log, prod
from typing import NamedTuple

import polars as pl

from plausibly.ingest.comparing import FEW, NUMBERED, OverlapError, filled, origin_of
from plausibly.ingest.reading import Intent
from plausibly.inputs import InputTable
from plausibly.wording import counted, printable

# A likeness is put down to chance unless chance would give it less often than this.
_CHANCE = 0.01
_PENDING = 0  # the content of a unit that has no outcome yet, and so may come to have any


class Placing(NamedTuple):
    """Where a file's numbered units go."""

    origin: str  # what their ids begin with
    replaces: str | None  # the origin of the stored units that go


@dataclass(frozen=True)
class _Version:
    """The units of one file in their order, each as the hashes of its content and of its group."""

    origin: str
    contents: Sequence[int] = ()
    groups: Sequence[int] = ()

    @cached_property
    def counts(self) -> Counter[int]:
        return Counter(content for content in self.contents if content != _PENDING)

    @cached_property
    def signs(self) -> set[tuple[str, int]]:
        """A copy shares one of these, whether it is sorted anew or has grown at either end."""
        start, end = tuple(self.contents[:2]), tuple(self.contents[-2:])
        return {("all", sum(self.contents)), ("start", hash(start)), ("end", hash(end))}

    @cached_property
    def by_group(self) -> dict[int, list[int]]:
        contents = defaultdict(list)
        for group, content in zip(self.groups, self.contents, strict=True):
            contents[group].append(content)
        return contents


def place_files(
    table: InputTable,
    incoming: pl.DataFrame,
    origins: Sequence[str],
    stored: pl.DataFrame,
    intent: Intent | None,
    settled: Collection[str] = (),
) -> dict[str, Placing]:
    """Place the files of these origins, or raise. Those that are `settled` are taken as they are.

    The frames are `comparable`. A file replaces its own earlier version, if that loses nothing.
    """
    columns = filled(stored if len(stored) else incoming, stored.columns)
    old, new = (_versions(table, frame, columns) for frame in (stored, incoming))
    groups = {*incoming.select(_group(table).unique()).to_series()}
    namesakes = defaultdict(list)
    for origin in sorted(old, key=_name_and_turn, reverse=True):
        namesakes[_name_and_turn(origin)[0]].append(old[origin])

    placings, unseen = dict[str, Placing](), list[_Version]()
    for origin in origins:
        version = new.get(origin, _Version(origin))
        earlier = [other for other in namesakes[origin] if not groups.isdisjoint(other.groups)]
        if origin in settled:
            placings[origin] = Placing(origin, None)
        elif earlier and intent != "append":
            same = _earlier_version(table, version, earlier, groups, intent)
            placings[origin] = Placing(same, same)
        else:
            names = (f"{origin} ({turn})" if turn > 1 else origin for turn in count(1))
            placings[origin] = Placing(next(name for name in names if name not in old), None)
            unseen += [version] * bool(version.contents and intent != "append")

    replaced = set(replaced_origins(placings))
    loaded = [version for origin, version in old.items() if origin not in replaced]
    for copy, original in _copies(unseen, loaded):
        if intent != "update":
            raise OverlapError(
                f"{printable(copy.origin)} repeats the {_units(table, copy, original)} loaded "
                f"from {printable(original.origin)}, which would count twice."
            )
        placings[copy.origin] = placings[copy.origin]._replace(replaces=original.origin)
    together = [new[origin] for origin in origins if origin in new] if unseen else []
    if len(together) > 1:
        # Columns that nothing stored has may tell these files apart.
        whole = _versions(table, incoming, filled(incoming, incoming.columns))
        unseen, together = ([whole[v.origin] for v in versions] for versions in (unseen, together))
        for copy, original in _copies(unseen, together, needs_evidence=True):
            raise OverlapError(
                f"{printable(copy.origin)} and {printable(original.origin)} have the same "
                f"{_units(table, copy, original)}, which would count twice.",
                is_with_stored=False,
            )
    return placings


def replaced_origins(placings: Mapping[str, Placing]) -> list[str]:
    """Return the origins of the stored units that go."""
    return [placing.replaces for placing in placings.values() if placing.replaces]


def _group(table: InputTable) -> pl.Expr:
    """A file replaces its earlier units only in the groups, such as cases, that it has now."""
    is_grouped = table.unit[0] != table.numbered
    return pl.col(table.unit[0]).hash() if is_grouped else pl.repeat(0, pl.len(), dtype=pl.UInt64)


def _versions(table: InputTable, rows: pl.DataFrame, columns: Sequence[str]) -> dict[str, _Version]:
    serial = pl.col(str(table.numbered))
    said = [name for name in columns if name != table.numbered]
    content = pl.struct(*said, serial.str.extract(NUMBERED, 3)).hash()
    if table.outcome:
        content = pl.when(pl.col(table.outcome).is_null()).then(_PENDING).otherwise(content)
    numbered = rows.lazy().select(
        origin=origin_of(table),
        number=serial.str.extract(NUMBERED, 2).cast(pl.Int64, strict=False),
        group=_group(table),
        content=content,
    )
    units = numbered.drop_nulls("origin").group_by("origin", "number", "group").sum()
    files = units.sort("number", "group").group_by("origin").agg("content", "group").collect()
    return {row[0]: _Version(*row) for row in files.iter_rows()}


def _name_and_turn(origin: str) -> tuple[str, int]:
    """Further files of one name are stored as `votes.csv (2)` and so on."""
    found = re.fullmatch(r"(?s)(.*) \((\d+)\)", origin)
    return (found[1], int(found[2])) if found else (origin, 1)


def _earlier_version(
    table: InputTable,
    version: _Version,
    earlier: Sequence[_Version],
    groups: Collection[int],
    intent: Intent | None,
) -> str:
    """Return which of its stored namesakes a file is a version of. The latest comes first."""
    for stored in earlier:
        met = (c for g, c in zip(stored.groups, stored.contents, strict=True) if g in groups)
        if Counter(met) == Counter(version.contents):
            return stored.origin
    if intent == "update" or _has_grown(earlier[0], version):
        return earlier[0].origin
    raise OverlapError(
        f"{printable(version.origin)} is not the file that gave "
        f"{counted(len(earlier[0].contents), table.noun)} under that name, nor has it only grown."
    )


def _has_grown(old: _Version, new: _Version) -> bool:
    """A long log has every row of a short one by chance, so that alone is not enough."""
    if not old.counts <= new.counts:
        return False
    if all(_is_an_end(units, new.by_group.get(key, ())) for key, units in old.by_group.items()):
        return True
    growth, chance = len(new.contents) / len(old.contents), 1.0
    for n in old.counts.values():
        # Were the file new, a content's count would be about Poisson, and often fall short.
        mean = growth * n
        chance *= 1 - sum(exp(k * log(mean) - mean - lgamma(k + 1)) for k in range(n))
        if chance < _CHANCE:
            return True
    return False


def _is_an_end(short: Sequence[int], long: Sequence[int], edits: float = 0) -> bool:
    return len(short) <= len(long) and any(
        sum(unit not in (other, _PENDING) for unit, other in zip(short, end, strict=False)) <= edits
        for end in (long, long[len(long) - len(short) :])
    )


def _copies(
    versions: Sequence[_Version], others: Sequence[_Version], *, needs_evidence: bool = False
) -> Iterator[tuple[_Version, _Version]]:
    """Yield each version with another that is the same, or whose start or end is nearly so.

    The more pairs there are, the more of them are alike by chance.
    """
    by_sign = defaultdict(list)
    for other in others if versions else ():
        for sign in other.signs:
            by_sign[sign].append(other)
    for version in versions:
        alike = {other.origin: other for sign in sorted(version.signs) for other in by_sign[sign]}
        for other in (other for other in alike.values() if other is not version):
            short, long = sorted((version, other), key=lambda v: len(v.contents))
            n_short, n_long = len(short.contents), len(long.contents)
            is_same = n_short == n_long and short.counts == long.counts
            if short.counts and (
                is_same or _is_an_end(short.contents, long.contents, FEW * n_short)
            ):
                chance = prod(
                    (max(long.counts[c], 1) / n_long) ** n for c, n in short.counts.items()
                )
                is_evident = chance * len(versions) * len(others) < 5 * _CHANCE
                if is_evident or (is_same and not needs_evidence):
                    yield version, other
                    break


def _units(table: InputTable, *versions: _Version) -> str:
    return counted(min(len(version.contents) for version in versions), table.noun)
