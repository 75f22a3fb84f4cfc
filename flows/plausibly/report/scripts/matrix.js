// A grid of labels against labels.
"use strict";

// A matrix shows so many labels, and so many letters of a column's.
const MOST_IN_MATRIX = 25;
const LONGEST_HEAD = 22;

// Names often differ only at their ends, as a model's sizes do, so the middle is what goes.
function shortened(label, most) {
  const letters = [...label];
  return letters.length <= most ? label : `${letters.slice(0, most / 2).join("")}…${letters.slice(1 - most / 2).join("")}`;
}

// `cell(row, column)` gives null, or a `share` with its `text`, and the `href` of any rows behind it.
// `choice` says which labels are shown if there are too many, and that is the first ones unless it says otherwise.
function matrix({ rowHead, columnHead, labels, cell, total = labels.length, choice = "the first" }) {
  const shown = labels.slice(0, MOST_IN_MATRIX);
  // Where a heading is shortened, a number tells which row's label it is.
  const isNumbered = shown.some((label) => [...label].length > LONGEST_HEAD);
  const square = (row, column) => {
    const { share, text, href } = cell(row, column) ?? {};
    if (text === undefined) return el("td", {});
    const look = { class: share > 0.7 && "strong", style: `--share:${Math.round(100 * share)}%`, title: `${row}, ${column}: ${text}` };
    return el("td", look, href ? el("a", { href }, text) : text);
  };
  const across = (label, at) => el("th", { scope: "col", title: label }, el("span", {}, shortened(label, LONGEST_HEAD)), isNumbered && el("i", {}, at + 1));
  const down = (label, at) => el("th", { scope: "row", title: label }, shortened(label, 60), isNumbered && el("i", {}, at + 1));
  const caption = `Rows: ${rowHead}. Columns: ${columnHead}.`;
  const table = el(
    "table",
    { class: `matrix ${shown.length > 18 ? "dense" : ""}` },
    el("thead", {}, el("tr", {}, el("td", {}), shown.map(across))),
    el("tbody", {}, shown.map((row, at) => el("tr", {}, down(row, at), shown.map((column) => square(row, column))))),
  );
  const cut = shown.length < total && ` Of ${whole(total)}, these are ${shown.length}: ${choice}.`;
  return el("figure", {}, el("figcaption", {}, caption, cut), scrolling(caption, table));
}

// A matrix of `pairs`, each with its `row`, `column` and size `n`. It has room for the largest mistakes first.
function confusionMatrix(pairs, options) {
  const sizes = new Map(pairs.map((pair) => [pair.column, 0]));
  for (const { row, n } of pairs) sizes.set(row, (sizes.get(row) ?? 0) + n);
  const commonest = [...sizes.keys()].sort((a, b) => sizes.get(b) - sizes.get(a));
  const mistakes = pairs.filter((pair) => pair.row !== pair.column).sort((a, b) => b.n - a.n);
  const chosen = new Set(distinct([...mistakes.flatMap((pair) => [pair.row, pair.column]), ...commonest]).slice(0, MOST_IN_MATRIX));
  const labels = commonest.filter((label) => chosen.has(label));
  return matrix({ ...options, labels, total: commonest.length, choice: "those of the largest confusions" });
}
