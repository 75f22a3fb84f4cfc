import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from plausibly.ingest.reading import Reading
from plausibly.ingest.rows import read_files
from plausibly.ingest.tables import RANKINGS, RATINGS


@pytest.fixture
def read(tmp_path):
    """Read text, bytes, or a dict of columns as Parquet, from a file called file.<suffix>."""

    def read(content, suffix="csv", table=RANKINGS, **options):
        if isinstance(content, dict):
            pq.write_table(pa.table(content), path := tmp_path / "file.parquet")
        else:
            path = tmp_path / f"file.{suffix}"
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_files([path], Reading.of(table, **options), tmp_path)

    return read


@pytest.fixture
def rated(read):
    """Read ratings, and spell a reader's of a case as "case reader: question=4 other=5"."""

    def rated(content, suffix="csv", **options):
        found = {}
        for row in read(content, suffix, RATINGS, **options).frame.sort("question").to_dicts():
            spelt = f"{row['question']}=" * bool(row["question"]) + f"{row['rating']:g}"
            found.setdefault((row["case_id"], row["reader_id"] or "-", row["round"]), []).append(
                spelt
            )
        return "; ".join(
            sorted(f"{c} {r}: {' '.join(given)}" for (c, r, _), given in found.items())
        )

    return rated


@pytest.fixture
def ranked(read):
    """Read rankings, and spell each as "case reader: a > b = c", in order."""

    def ranked(content, suffix="csv", **options):
        rankings = {}
        for row in read(content, suffix, **options).frame.sort("rank", "label").to_dicts():
            unit = row["case_id"], row["reader_id"] or "-", row["round"], row["weight"]
            rankings.setdefault(unit, {}).setdefault(row["rank"], []).append(row["label"])
        return sorted(
            f"{case} {reader}{f' x{weight}' if weight else ''}: "
            + " > ".join(map(" = ".join, ties.values()))
            for (case, reader, _, weight), ties in rankings.items()
        )

    return ranked
