// The readers who err together.
"use strict";

const timesChance = (row) => (row.expected > 0 ? row.both_wrong / row.expected : null);
const times = (value) => (value === null ? "–" : `${tenths(value)}×`);

function overlapGrid(source, rows) {
  const pairOf = lookup(rows, "reader_id", "other_id");
  const cell = (one, other) => {
    const row = pairOf(one, other) ?? pairOf(other, one);
    const href = row && address("overlaps", { reader_id: row.reader_id, other_id: row.other_id, source });
    return row?.expected > 0 ? { share: Math.max(1 - 1 / timesChance(row), 0), text: times(timesChance(row)), href } : null;
  };
  const labels = distinct(rows.flatMap((row) => [row.reader_id, row.other_id]));
  return matrix({ rowHead: `a reader of the ${source}`, columnHead: "another", labels, cell, choice: "those who share most mistakes" });
}

pages.overlaps = (state) => {
  const count = (key, head) => ({ key, head, kind: "number", cell: (row) => tenths(row[key]) });
  const columns = [
    { key: "reader_id", head: "Reader", kind: "choice", class: "name" },
    { key: "other_id", head: "Other reader", kind: "choice", class: "name" },
    { key: "n_gold", head: "Gold in common", kind: "number" },
    count("both_wrong", "Both wrong"),
    count("expected", "Expected by chance"),
    { key: "times", head: "Times chance", kind: "number", value: timesChance, cell: (row) => el("b", {}, times(timesChance(row))) },
    sourceColumn(report.overlaps),
  ];
  const worth = ({ source, readers, worth }) => el("p", {}, `The ${whole(readers)} readers of a case's ${source} are worth `, el("b", {}, tenths(worth)), " who err independently.");
  return [
    listPage(
      "overlaps",
      "Shared mistakes",
      columns,
      state,
      report.panels.map(worth),
      note(
        "How often two readers are both wrong on the gold, against what chance would give. Far above 1×, they make the same mistakes, ",
        "so their agreement proves little and another reader of their kind adds little. A pair needs ten gold cases in common.",
      ),
      report.overlaps.some((row) => row.source === "ratings") &&
        note("Among ratings, the gold is the trusted readers' scores, one for each case and question. A rating is wrong if it is off by over a quarter of the scale, leniency aside."),
    ),
    el("h2", {}, "Times chance, for each pair"),
    [...Map.groupBy(report.overlaps, (row) => row.source)].map(([source, rows]) => overlapGrid(source, rows)),
  ];
};
