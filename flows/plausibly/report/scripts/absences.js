// What a page says when it has nothing to show.
"use strict";

// For each kind of thing that has a page: its noun, its list, and the view that has it.
const THINGS = {
  case: { noun: "case", list: "cases", view: "plausibilities", column: "case_id", earlier: "plausibilities_at" },
  document: { noun: "document", list: "documents", view: "document_labels", column: "document_id", earlier: "document_labels_at" },
  rating: { noun: "rated case", list: "scores", view: "case_scores", column: "case_id", earlier: "case_scores_at" },
  reader: { noun: "reader", list: "readers", view: "reader_agreement", column: "reader_id" },
};

// The query for one thing's rows, in this run or in an earlier one.
function queryFor(kind, id, run) {
  const { view, earlier, column } = THINGS[kind];
  return el("pre", {}, `select * from ${report.schema}${run ? `${earlier}(${run})` : view} where ${column} = '${id.replaceAll("'", "''")}'`);
}

// The page of a case, document or reader that this file doesn't hold.
function absent(kind, id) {
  const { noun, list } = THINGS[kind];
  const change = changeOf(kind, id);
  const rejects = report.rejects.filter((row) => row.id === id);
  const rejected = rejects.length > 0 && el("p", {}, "The run ", link("rejects", { q: id }, "rejected input"), ` with that id: ${rejects[0].reason}`);
  if (change?.change.includes("removed")) {
    return [
      el("h1", {}, `${noun[0].toUpperCase()}${noun.slice(1)} ${id} was removed`),
      el("p", {}, `It was in run ${report.since}`, change.old_leaders.length > 0 && [", as ", leading(change.old_leaders)], `, and is not in run ${report.run}.`),
      rejected,
      note("This query gives it as it was:"),
      queryFor(kind, id, report.since),
    ];
  }
  const why = report.leftOut[list] ? "This file had no room for some. If the run has it, this query gives it:" : "This query looks for it in the latest run:";
  return [
    el("h1", {}, `No ${noun} ${id} here`),
    rejected,
    note(!report.leftOut[list] && `Run ${report.run} has no such ${noun}. `, why),
    queryFor(kind, id),
    report[list].length > 0 && el("p", {}, link(list, { q: id }, `Search the ${list}`)),
  ];
}

// The page of an entry whose list has no rows.
const emptyPage = (entry) => [el("h1", {}, entry.title), el("p", { class: "empty" }, withCode(entry.why_empty))];
