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
    files = set()
    for call in Environment().parse(code).find_all(nodes.Call):
        match getattr(call.node, "name", ""), call.args:
            case "ref", [nodes.Const(value=name)]:
                files.add(name)
            case "ref", [nodes.Concat(nodes=[folder, name])]:
                files.add(f"{folder.value}{{{name.name}}}")
            case "mart", [mart]:
                files.add(f"marts/{mart.value}")
            case "published", tables:
                files |= {f"_plausibly.{table.value}" for table in tables[:2]}
    named = re.findall(
        r"\b(?:from|join|using|update)\s+((?:_plausibly\.)?(?:\{\{ \w+ \}\}|(?!select)\w+))",
        re.sub(r"'(?:[^']|'')*'", "''", code),
    )
    steps = re.findall(r"\b(\w+) as (?:(?:not )?materialized )?(?:\(|\{\{ \w+\()", code)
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


def test_an_exported_view_of_several_rows_has_a_key():
    keyless = [mart.name for mart in marts().values() if mart.is_exported and not mart.key]
    assert keyless == ["study_agreement"]


def test_plain_text_never_reaches_a_template():
    text, parameters = render("staging/unchanged", units=Relation("(select $n)", {"n": 1}))
    assert ("(select $n)" in text, parameters["n"]) == (True, 1)
    assert duckdb.extract_statements(text)[0].named_parameters == {"n"}
    with pytest.raises(Exception, match="'units' is undefined"):
        render("staging/unchanged", units="rankings; drop table rankings")
