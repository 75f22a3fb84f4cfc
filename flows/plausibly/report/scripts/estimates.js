// Each segment's rates and scores, their differences, and the readers who err together.
"use strict";

const itemColumn = { key: "item", head: "Label or question", kind: "choice" };
const inOwnUnits = (row) => (row.source === "ratings" ? decimals(2) : percent);

// The columns of an estimate, drawn on a scale that the rows of one label or question share.
function estimateColumns(rows, key, head, reference) {
  const ends = new Map();
  for (const row of rows) {
    const name = `${row.source} ${row.item}`;
    if (!ends.has(name)) ends.set(name, [reference]);
    ends.get(name).push(row.low, row.high);
  }
  const scales = new Map([...ends].map(([name, values]) => [name, scaleFor(values)]));
  const [value, span, high] = intervalColumns({ key, head, kind: "number" });
  const drawn = (row) => [
    interval(scales.get(`${row.source} ${row.item}`), row.low, row[key], row.high, reference),
    row.low !== null && quiet(`${inOwnUnits(row)(row.low)} to ${inOwnUnits(row)(row.high)}`),
  ];
  return [{ ...value, cell: (row) => el("b", {}, inOwnUnits(row)(row[key])) }, { ...span, cell: drawn }, high];
}

pages.estimates = (state) => {
  const compared = (row) => (row.segment === "all" || !report.contrasts.length ? row.segment : link("contrasts", { q: row.segment, item: row.item }, row.segment));
  const columns = [
    { key: "segment", head: "Segment", kind: "choice", class: "name", cell: compared },
    itemColumn,
    estimateColumns(report.estimates, "estimate", "Share or score"),
    { key: "n_cases", head: "Cases", kind: "number" },
    { key: "n_gold", head: "With gold", kind: "number" },
    { key: "basis", head: "Rests on", kind: "choice" },
    { key: "source", head: "Counted in", kind: "choice" },
  ];
  const about = note(
    "How common each label is, and the mean score on each question, on cases like these. An estimate that rests on gold has been ",
    "corrected by it. One that rests on the readers alone shares any bias that they all have.",
  );
  return listPage("estimates", "Estimates", columns, state, about);
};

pages.contrasts = (state) => {
  const columns = [
    { key: "segment", head: "Higher", kind: "choice", class: "name" },
    { key: "rival", head: "Lower", kind: "choice", class: "name" },
    itemColumn,
    estimateColumns(report.contrasts, "difference", "Difference", 0),
    { key: "p_higher", head: "Chance that this is the true order", kind: "share", cell: (row) => chance(Math.min(row.p_higher, 0.999)) },
  ];
  return listPage("contrasts", "Differences between segments", columns, state);
};

pages.overlaps = (state) => {
  const count = (key, head) => ({ key, head, kind: "number", cell: (row) => decimals(1)(row[key]) });
  const columns = [
    { key: "reader_id", head: "Reader", kind: "choice", class: "name" },
    { key: "other_id", head: "Other reader", kind: "choice", class: "name" },
    { key: "n_gold", head: "Gold cases in common", kind: "number" },
    count("both_wrong", "Both wrong"),
    count("expected", "Expected by chance"),
  ];
  const about = note("Readers who make the same mistakes are worth less together than their number suggests.");
  return listPage("overlaps", "Shared mistakes", columns, state, about);
};
