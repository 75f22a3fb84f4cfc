// Intervals and bars. They are plain elements, so they wrap, print and take the keyboard as text does.
"use strict";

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

// Returns a scale that holds the rows' intervals, and any further values.
const scaleOver = (rows, ...more) => scaleFor([...more, ...rows.flatMap((row) => [row.low, row.high])]);

// Returns a function from a row to the scale that its group shares.
function scalesBy(rows, groupOf, ...more) {
  const scales = new Map([...Map.groupBy(rows, groupOf)].map(([group, alike]) => [group, scaleOver(alike, ...more)]));
  return (row) => scales.get(groupOf(row));
}

// The columns of an estimate and its interval, which is both drawn and written. Rows that differ in
// their units give `formatOf(row)` and `scaleOf(row)` in place of `format` and `scale`.
function intervalColumns({ key, head, kind = "number", format, scale, formatOf = () => format, scaleOf = () => scale, low = "low", high = "high", reference }) {
  const written = (row, name) => formatOf(row)(row[name]);
  const cell = (row) => [
    interval(scaleOf(row), row[low], row[key], row[high], reference),
    row[low] !== null && quiet(`${written(row, low)} to ${written(row, high)}`),
  ];
  return [
    { key, head, kind, cell: (row) => el("b", {}, written(row, key)) },
    { key: low, head: "90% interval", kind, class: "drawn", cell, saved: "Interval's low end" },
    { key: high, head: "Interval's high end", kind, hidden: true },
  ];
}

// How many cases or documents have each certainty. Each bar opens its rows.
function spread(kind) {
  const parts = report.spread.filter((part) => part.kind === kind);
  const bands = Array.from({ length: 20 }, (_, band) => parts.filter((part) => part.band === band));
  const most = Math.max(...bands.map((band) => sum(band.map((part) => part.n))));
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
