// Tables and their columns.
//
// A column has a `key` and a `head`, and may have:
//   value(row)  what it holds, if not row[key]. An array is several values.
//   cell(row)   what is shown, if not that.
//   kind        "choice", "number" or "share", for its filter. Without one it is text.
//   class       that of its cells.
//   saved       its name in a file and among the filters, if not `head`.
//   hidden      true if it is only filtered by, and saved.
"use strict";

const isNumeric = (column) => column.kind === "number" || column.kind === "share";
const valueOf = (column, row) => (column.value ? column.value(row) : row[column.key]);
const valuesOf = (column, row) => present([valueOf(column, row)]);
const nameOf = (column) => column.saved ?? column.head;
const classOfColumn = (column) => column.class ?? (isNumeric(column) && "n");

function cellOf(column, row) {
  const plain = { number: whole, share: percent }[column.kind] ?? ((value) => present([value]).join(", "));
  const content = column.cell ? column.cell(row) : plain(valueOf(column, row));
  const cell = el("td", { class: classOfColumn(column), "data-head": column.head }, content);
  // Only a word that no column could hold is ever broken.
  if (/\S{30}/.test(cell.textContent)) cell.classList.add("breaks");
  return cell;
}

const rowOf = (columns, row) => el("tr", {}, columns.map((column) => cellOf(column, row)));
const headOf = (column, content) => el("th", { scope: "col", class: classOfColumn(column) }, content);
const scrolling = (name, ...children) => el("div", { class: "scrolling", role: "region", tabindex: 0, "aria-label": name }, children);

// A table of a few rows, with no controls.
function plainTable(name, rows, columns) {
  const shown = present(columns).filter((column) => !column.hidden);
  const heads = el("thead", {}, el("tr", {}, shown.map((column) => headOf(column, column.head))));
  return scrolling(name, el("table", {}, heads, el("tbody", {}, rows.map((row) => rowOf(shown, row)))));
}
