// The pictures. They are plain elements, so they wrap, print and take the keyboard as text does.
"use strict";

// A matrix shows so many labels. The list below it has them all.
const MOST_IN_MATRIX = 25;

// Returns a function that places a value along a track, with all of `values` in view.
function scaleFor(values) {
  const known = present(values);
  const [low, high] = [Math.min, Math.max].map((end) => known.reduce((a, b) => end(a, b), known[0] ?? 0));
  return (value) => (high > low ? (100 * (value - low)) / (high - low) : 50);
}
const shareScale = scaleFor([0, 1]);

// An estimate as a dot on its interval. `reference` draws a line, as at zero.
function interval(scale, low, value, high, reference) {
  if (value === null) return null;
  return el(
    "span",
    { class: "track", "aria-hidden": true },
    low !== null && el("i", { class: "span", style: `left:${scale(low)}%;width:${scale(high) - scale(low)}%` }),
    reference !== undefined && el("i", { class: "reference", style: `left:${scale(reference)}%` }),
    el("i", { class: "point", style: `left:${scale(value)}%` }),
  );
}

// The columns of an estimate and its interval, which is both drawn and written.
function intervalColumns({ key, head, kind, format, scale, low = "low", high = "high", reference }) {
  const cell = (row) => [
    interval(scale, row[low], row[key], row[high], reference),
    row[low] !== null && quiet(`${format(row[low])} to ${format(row[high])}`),
  ];
  return [
    { key, head, kind, cell: (row) => el("b", {}, format(row[key])) },
    { key: low, head: "90% interval", kind, cell, saved: "Interval's low end" },
    { key: high, head: "Interval's high end", kind, hidden: true },
  ];
}

// `cell(row, column)` gives null, or a share with its text and the address of its rows.
function matrix({ rowHead, columnHead, rows, columns = rows, cell }) {
  const [down, across] = [rows, columns].map((labels) => labels.slice(0, MOST_IN_MATRIX));
  const square = (row, column) => {
    const { share, text, href } = cell(row, column) ?? {};
    if (!href) return el("td", {});
    const look = { class: share > 0.7 && "strong", style: `--share:${Math.round(100 * share)}%` };
    return el("td", look, el("a", { href, title: `${row}, ${column}: ${text}` }, text));
  };
  const caption = `Rows: ${rowHead}. Columns: ${columnHead}.`;
  const table = el(
    "table",
    { class: "matrix" },
    el("thead", {}, el("tr", {}, el("td", {}), across.map((column) => el("th", { scope: "col", title: column }, el("span", {}, column))))),
    el("tbody", {}, down.map((row) => el("tr", {}, el("th", { scope: "row", title: row }, row), across.map((column) => square(row, column))))),
  );
  const isCut = down.length < rows.length || across.length < columns.length;
  return el("figure", {}, el("figcaption", {}, caption, isCut && ` These are the first ${MOST_IN_MATRIX} labels.`), scrolling(caption, table));
}

// How many cases or documents have each certainty. Each bar opens its rows.
function spread(kind) {
  const parts = report.spread.filter((part) => part.kind === kind);
  const bands = Array.from({ length: 20 }, (_, band) => parts.filter((part) => part.band === band));
  const most = Math.max(...bands.map((band) => band.reduce((sum, part) => sum + part.n, 0)));
  const bar = ({ band, standing, n }) => {
    const range = { "certainty.from": 5 * band, ...(band < 19 && { "certainty.below": 5 * band + 5 }) };
    const title = `${whole(n)} ${standing}, from ${5 * band}% to ${5 * band + 5}%`;
    const unread = kind === "documents" && { known: "no" };
    const href = address(kind, { standing, ...range, ...unread });
    return el("a", { href, title, "aria-label": title, class: standing.replace(" ", "-"), style: `height:${(100 * n) / most}%` });
  };
  return [
    el("div", { class: "bars", "data-most": whole(most) }, bands.map((band) => el("div", {}, band.map(bar)))),
    el("div", { class: "axis" }, [0, 25, 50, 75, 100].map((tick) => el("span", {}, `${tick}%`))),
  ];
}

// Links that choose among a page's views.
function choices(name, page, key, values, chosen, text = String) {
  const choice = (value) => el("a", { href: address(page, { [key]: value }), "aria-current": value === chosen && "true" }, text(value));
  return el("nav", { class: "choices", "aria-label": name }, values.map(choice));
}
