// A list's rows as a file for spreadsheets.
"use strict";

const formula = once(() => new RegExp(report.formula));
const readsAsFormula = (text) => formula().test(text);

// The address of a row's own page, or else of the view that it is in.
function linkOf(columns, row) {
  const linked = columns.filter((column) => column.cell && column.class === "name");
  const own = linked.flatMap((column) => present([column.cell(row)])).find((part) => part.href);
  return own?.href ?? location.href;
}

function fileName(parts) {
  const name = parts.map((part) => String(part).replace(/[^\p{L}\p{M}\p{N}]+/gu, "-")).join("-");
  return `${[...name.replace(/-+/g, "-").replace(/^-|-$/g, "")].slice(0, 80).join("")}.csv`;
}

// `scope` says what the whole list is of, such as a case or a board. It goes into the name, and into each row.
function saveCsv(name, scope, filters, columns, rows) {
  const field = (values, isNumber) => {
    const text = values.join("; ");
    return isNumber ? text : `"${readsAsFormula(text) ? "'" : ""}${text.replaceAll('"', '""')}"`;
  };
  const all = [
    ...Object.entries(scope).map(([head, value]) => ({ head, value: () => value })),
    ...columns,
    { head: "Run", kind: "number", value: () => report.run },
    { head: "Link", value: (row) => linkOf(columns, row) },
  ];
  const lines = [
    all.map((column) => field([nameOf(column)])),
    ...rows.map((row) => all.map((column) => field(valuesOf(column, row), isNumeric(column)))),
  ];
  // The byte order mark tells Excel that it is UTF-8.
  const file = new Blob(["\ufeff", lines.map((fields) => `${fields.join(",")}\r\n`).join("")], { type: "text/csv" });
  const href = URL.createObjectURL(file);
  const ofScope = Object.entries(scope).flatMap(([head, value]) => [head.toLowerCase(), value]);
  const download = fileName([report.name, "run", report.run, name, ...ofScope, ...filters.map(({ value }) => value)]);
  el("a", { href, download }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
