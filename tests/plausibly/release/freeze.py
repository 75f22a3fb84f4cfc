"""Record what a release offers: a warehouse that it wrote, with its tables, views and macros.

Run this with the Python of the release's own environment, and give it a new folder:

    RELEASE/.venv/bin/python tests/plausibly/release/freeze.py tests/plausibly/release/NAME
"""

import gzip
import random
import subprocess
import sys
import tempfile
from pathlib import Path

import duckdb

WORDS = {
    "flu": "fever aches chills",
    "cold": "sniffles sneezing throat",
    "allergy": "pollen itchy eyes",
}
# Each analysis of the warehouse, and the options of its last run. `other` changes every option
# that a result depends on.
ANALYSES = {
    "main": ["--keep-draws=2"],
    "other": [
        *("--reliability=2", "--omitted=unseen", "--unlisted=each", "--prior-shape=0.5"),
        *("--seed=7", "--chains=3", "--warmup=60", "--draws=500", "--keep-draws=1"),
        *("--classes=6", "--textbook", "--word-prior=0.5", "--class-prior=2", "--sweeps=10"),
    ],
}


def study():
    """Return each kind of input as CSV. Every table has something odd in it."""
    choose, illnesses = random.Random(0), list(WORDS)
    rankings = ["case_id,reader_id,label,rank,weight,omitted"]
    for case in range(12):
        for reader in range(1 + case % 4):
            weight, omitted = 1 + (case == 5), "unseen" * (case == 7)
            rankings += [
                f"c{case},r{reader},{label},{choose.randint(1, 2)},{weight},{omitted}"
                for label in choose.sample(illnesses, choose.randint(1, 3))
            ]
    rankings += ["c0,r8,FLU,1,,", "c1,r9,gout,1,,"]
    documents = ["document_id,text,known_label,case_id"]
    for note in range(45):
        illness = illnesses[note % 3]
        text = " ".join(choose.choices(WORDS[illness].split(), k=4))
        documents.append(f"d{note},{text},{illness * (note < 24)},{f'c{note - 36}' * (note > 35)}")
    predictions = ["model,case_id,label,score", "large,c0,gout,0.5"] + [
        f"{model},c{case},{label},{choose.random():.3f}"
        for model in ("large", "small")
        for case in range(12)
        for label in illnesses
    ]
    return {
        "labels": ["label,category", "flu,virus", "cold,virus", "allergy,other", "mumps,"],
        "rankings": rankings,
        "documents": documents,
        "word-counts": ["document_id,word,count", "d30,fever,3", "counted,pollen,2"],
        "predictions": predictions,
    }


def plausibly(*arguments, cwd=None):
    command = [sys.executable, "-m", "plausibly", *arguments]
    return subprocess.run(command, cwd=cwd, capture_output=True, text=True)


def write_warehouse(folder):
    for kind, lines in study().items():
        (folder / "input.csv").write_text("\n".join(lines), "utf-8")
        plausibly("load", kind, "input.csv", cwd=folder).check_returncode()
    plausibly("run", "--direct", "--reliability=3", cwd=folder).check_returncode()
    assert plausibly("run", "--direct", "--strict", cwd=folder).returncode == 2
    for analysis, options in ANALYSES.items():
        run = plausibly("run", "--direct", "--analysis", analysis, *options, cwd=folder)
        run.check_returncode()
    return folder / "warehouse.duckdb"


def objects(db):
    """Return the columns of each input table and view, and the parameters of each macro."""
    with duckdb.connect(db, read_only=True) as connection:
        found = connection.execute("""
            select table_name, list(column_name || ' ' || data_type order by column_index)
            from duckdb_columns() where schema_name = 'main' and not internal group by all
            union all
            select function_name, parameters
            from duckdb_functions() where schema_name = 'main' and not internal
            order by all
        """)
        return dict(found.fetchall())


def freeze(target):
    with tempfile.TemporaryDirectory() as folder:
        db = write_warehouse(Path(folder))
        target.mkdir()
        (target / "warehouse.duckdb.gz").write_bytes(gzip.compress(db.read_bytes(), mtime=0))


if __name__ == "__main__":
    freeze(Path(sys.argv[1]))
