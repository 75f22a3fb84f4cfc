// Each segment's shares and mean scores, and their differences.
"use strict";

const itemColumn = { key: "item", head: "Label or question", kind: "choice" };
const unitsOf = (row) => (row.source === "ratings" ? hundredths : percent);
const measureOf = (row) => JSON.stringify([row.source, row.item]);
const basisColumn = { key: "basis", head: "Rests on", kind: "choice" };
const countColumns = [
  { key: "n_cases", head: "Cases", kind: "number" },
  { key: "n_gold", head: "With gold", kind: "number" },
];

// The file holds each pair once, and a page may ask for it either way round.
const differences = once(() => {
  const reversed = (row) => ({ ...row, segment: row.rival, rival: row.segment, difference: -row.difference, low: -row.high, high: -row.low, p_higher: Number((1 - row.p_higher).toFixed(5)) });
  return [...report.contrasts, ...report.contrasts.map(reversed)].sort((a, b) => b.p_higher - a.p_higher || b.difference - a.difference);
});

// What the estimates of one label or question rest on, given the row of all its cases.
function basisOf({ source, basis, n_cases, n_gold }) {
  const [things, gold] = { rankings: ["case", "gold"], documents: ["document", "a known label"], ratings: ["case", "a trusted reader's rating"] }[source];
  if (basis === "gold") return `These rest on ${counted(n_cases, things)}, corrected by the ${whole(n_gold)} with ${gold}. Those must have been chosen without a look at the answer.`;
  return `These rest on ${counted(n_cases, things)}, and are unchecked: none with ${gold} has corrected them, so they share any bias that all the readers have.`;
}

function everyEstimate(state, hasSegments) {
  const item = (row) => (hasSegments ? link("estimates", { item: row.item, source: row.source }, row.item) : row.item);
  const ofShares = scalesBy(report.estimates, (row) => row.source, 0);
  const scaleOf = (row) => (row.source === "ratings" ? scaleFor([row.lowest, row.highest]) : ofShares(row));
  const columns = [
    { ...itemColumn, class: "name", cell: item },
    hasSegments && { key: "segment", head: "Segment", kind: "choice" },
    intervalColumns({ key: "estimate", head: "Share or score", formatOf: unitsOf, scaleOf }),
    countColumns,
    basisColumn,
    sourceColumn(report.estimates),
  ];
  return [
    note(
      "How common each label is, and the mean score on each question, on cases like these. An estimate that rests on gold has been corrected by it. ",
      "One that rests on the readers is unchecked, and shares any bias that they all have.",
      !hasSegments && withCode(" To compare systems or other slices of the cases, add `plausibly load segments FILE`."),
    ),
    list("estimates", report.estimates, columns, state),
  ];
}

// The segments on one label or question, from the highest on, and which is surely above which.
function segmentEstimates(state, overall) {
  const { item, source } = overall;
  const isOwn = (row) => row.item === item && row.source === source;
  const ordered = report.estimates.filter((row) => isOwn(row) && row.segment !== "all");
  const pairOf = lookup(differences().filter(isOwn), "segment", "rival");
  const rows = ordered.map((row, at) => {
    const pair = pairOf(row.segment, ordered[at + 1]?.segment);
    return { ...row, place: at + 1, rival: pair?.rival ?? null, p_better: pair?.p_higher ?? null };
  });
  const [format, isScore] = [unitsOf(overall), source === "ratings"];
  const columns = [
    { key: "place", head: "Place", kind: "number" },
    { key: "segment", head: "Segment", kind: "choice", class: "name", cell: ({ segment }) => link("contrasts", { segment, item, source }, segment) },
    intervalColumns({ key: "estimate", head: isScore ? "Mean score" : "Share", kind: isScore ? "number" : "share", format, scale: scaleOver([overall, ...rows]), reference: overall.estimate }),
    rivalColumns("Chance that it is higher"),
    countColumns,
    { ...basisColumn, hidden: true },
  ];
  const cell = (segment, rival) => {
    const share = pairOf(segment, rival)?.p_higher;
    return share === undefined ? null : { share, text: chance(share), href: address("contrasts", { segment, rival, item, source }) };
  };
  return [
    el("h2", {}, isScore ? `Mean score on ${item}` : `Share of ${item}`),
    el("p", {}, "Over all the cases it is ", el("b", {}, format(overall.estimate)), overall.low !== null && quiet(` (${format(overall.low)} to ${format(overall.high)})`), ", which is the line below."),
    note(basisOf(overall)),
    list("estimates", rows, columns, state, { [isScore ? "Question" : "Label"]: item }),
    rows.some((row) => row.rival !== null) && [
      el("h2", {}, "Which is higher"),
      note("The chance that a segment is truly higher than a rival. Go by this, and not by whether two intervals overlap: the prompts that they share make a difference surer. A square opens the difference."),
      matrix({ rowHead: "the segment", columnHead: "its rival", labels: rows.map((row) => row.segment), cell, choice: "the highest" }),
    ],
  ];
}

pages.estimates = (state) => {
  const compared = new Set(report.estimates.filter((row) => row.segment !== "all").map(measureOf));
  const measures = report.estimates.filter((row) => row.segment === "all" && compared.has(measureOf(row)));
  const fits = (row) => ["item", "source"].every((key) => !state.has(key) || state.get(key) === row[key]);
  const chosen = !state.has("every") && measures.find(fits);
  const nameOfMeasure = (row) => (measures.some((other) => other.item === row.item && other !== row) ? `${row.item} (${row.source})` : row.item);
  const options = measures.map((row) => [nameOfMeasure(row), { item: row.item, source: row.source }, row === chosen]);
  return [
    el("h1", {}, "Estimates"),
    measures.length > 0 && choices("Label or question", [...options, ["All in one list", { every: "yes" }, !chosen]]),
    leftOut("estimates"),
    chosen ? segmentEstimates(state, chosen) : everyEstimate(state, measures.length > 0),
  ];
};

pages.contrasts = (state) => {
  const rows = differences();
  const columns = [
    { key: "segment", head: "Segment", kind: "choice", class: "name" },
    { key: "rival", head: "Rival", kind: "choice" },
    itemColumn,
    intervalColumns({ key: "difference", head: "Segment less rival", formatOf: unitsOf, scaleOf: scalesBy(rows, measureOf, 0), reference: 0 }),
    chanceColumn("p_higher", "Chance that the segment is higher"),
    sourceColumn(rows),
  ];
  return [
    el("h1", {}, "Differences between segments"),
    note("Each segment is compared with the 50 largest, on every question and on the 20 commonest labels. The line is at no difference."),
    leftOut("contrasts"),
    rows.length ? list("differences", rows, columns, state) : el("p", { class: "empty" }, "No two segments have the same label or question, so there is nothing to compare."),
  ];
};
