"""The rules that every file in sql/ keeps."""

import re

import duckdb
import pytest
from jinja2 import Environment, nodes

from plausibly.models.registry import OUTPUTS
from plausibly.warehouse.marts import marts
from plausibly.warehouse.sql import SQL, Relation, render, source

FILES = sorted(
    path.relative_to(SQL).with_suffix("").as_posix()
    for path in SQL.glob("*/**/*.sql")
    if path.parent.name != "migrations"  # they never change
)


def code_of(file):
    return re.sub(r"--.*", "", source(file))


def reads(file):
    """The files, tables and relations that a file's statement takes rows from."""
    code = re.sub(r"is (not )?distinct from", "", code_of(file))
    calls = Environment().parse(code).find_all(nodes.Call)
    files = {call.args[0].value for call in calls if getattr(call.node, "name", "") == "ref"}
    named = re.findall(
        r"\b(?:from|join|using|update)\s+((?:_plausibly\.)?(?:\{\{ \w+ \}\}|(?!select)\w+))",
        re.sub(r"'(?:[^']|'')*'", "''", code),
    )
    steps = re.findall(r"\b(\w+) as (?:\(|\{\{ ref)", code)
    return sorted(files | {re.sub(r"\{\{ (\w+) \}\}", r"{\1}", name) for name in named} - {*steps})


@pytest.mark.parametrize("file", FILES)
def test_a_file_is_one_statement_and_says_what_it_reads(file):
    header = source(file).partition("\n\n")[0]
    assert all(line.startswith("--") for line in header.splitlines())
    said = re.findall(r"^-- Reads: (.+)", header, re.M)
    assert [name for line in said for name in line.split(", ")] == reads(file)

    code = re.sub(r"'(?:[^']|'')*'", "", code_of(file))
    assert not re.search(r";|\$\{|\btemp\b|getvariable", code)


def test_every_mart_is_published():
    assert sorted(OUTPUTS) == sorted(marts())


def test_inverse_rank_and_the_unlisted_share_stand_once():
    code = "\n".join(path.read_text("utf-8") for path in SQL.rglob("*.sql"))
    assert len(re.findall(r"/ (\w+\.)?place", code)) == 1
    assert len(re.findall(r"/ greatest\((\w+\.)?n_unlisted", code)) == 1


def test_plain_text_never_reaches_a_template():
    text, parameters = render("staging/unchanged", units=Relation("(select $n)", {"n": 1}))
    assert ("(select $n)" in text, parameters["n"]) == (True, 1)
    assert duckdb.extract_statements(text)[0].named_parameters == {"n"}
    with pytest.raises(Exception, match="'units' is undefined"):
        render("staging/unchanged", units="rankings; drop table rankings")
