"""A table of rows, the header first, as each format holds it."""

import csv
import gzip
import io
import json

import pyarrow as pa
import pyarrow.parquet as pq
import xlsxwriter


def as_csv(table, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(table)
    return text.getvalue().encode()


def as_objects(table):
    return [dict(zip(table[0], row, strict=True)) for row in table[1:]]


def as_parquet(table):
    pq.write_table(pa.Table.from_pylist(as_objects(table)), content := io.BytesIO())
    return content.getvalue()


def as_workbook(edit=None, **sheets):
    options = {"strings_to_formulas": False, "strings_to_urls": False, "in_memory": True}
    with xlsxwriter.Workbook(content := io.BytesIO(), options) as book:
        for name, table in sheets.items():
            sheet = book.add_worksheet(name)
            for at, row in enumerate(table):
                sheet.write_row(at, 0, row)
        if edit:
            edit(sheet)
    return content.getvalue()


FORMATS = {
    "csv": as_csv,
    "tsv": lambda table: as_csv(table, delimiter="\t"),
    "csv.gz": lambda table: gzip.compress(as_csv(table), mtime=0),
    "xlsx": lambda table: as_workbook(only=table),
    "parquet": as_parquet,
    "json": lambda table: json.dumps(as_objects(table), indent=1).encode(),
    "jsonl": lambda table: "".join(
        json.dumps(row, ensure_ascii=False) + "\n" for row in as_objects(table)
    ).encode(),
}
