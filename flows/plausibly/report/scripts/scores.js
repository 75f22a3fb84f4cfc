// The scores of the rated cases, and a page for each of those.
"use strict";

const [scoresOf, givenOf] = ["scores", "given_ratings"].map(byId);

const scoreColumns = (rows) => [
  intervalColumns({ key: "score", head: "Score", format: hundredths, scaleOf: (row) => scaleFor([row.lowest, row.highest]) }),
  rows.some((row) => row.p_yes !== null) && { key: "p_yes", head: "Chance that most say yes", kind: "share", cell: (row) => chanceOfYes(row.p_yes) },
  { key: "mean", head: "Mean given", kind: "number", cell: (row) => hundredths(row.mean) },
  { key: "n_ratings", head: "Ratings", kind: "number" },
  { ...standingColumn, cell: (row) => [standingOf(row), !row.converged && el("small", {}, "It did not converge.")] },
];

pages.scores = (state) => {
  const columns = [idColumn("Case", "rating"), questionColumn, scoreColumns(report.scores), yesOrNo("converged", "Converged", (row) => row.converged)];
  const about = note("A score is the mean rating that the whole pool of readers would give, or the trusted ones. It is drawn on its question's whole scale. The least certain come first.");
  return listPage("scores", "Scores", columns, state, about);
};

// A row for each reader of a case, and a column for each question. Anonymous ratings share a row.
function ratingList(id, questions, state) {
  const readers = [...Map.groupBy(givenOf(id), (row) => row.reader_id)].map(([reader_id, given]) => ({ reader_id, given }));
  const isTrusted = (row) => row.given.some((rating) => rating.is_trusted);
  const name = (row) => [row.reader_id === null ? quiet("anonymous") : link("habits", { reader_id: row.reader_id }, row.reader_id), isTrusted(row) && [" ", tag("trusted")]];
  const answers = (question, at) => {
    const value = (row) => row.given.filter((rating) => rating.question === question).map(({ rating }) => rating);
    const flag = (row) => habitOf()(row.reader_id, question)?.flag;
    const cell = (row) => [value(row).map(asGiven).join(", ") || "–", value(row).length > 0 && flag(row) && [" ", tag(flag(row), "caution")]];
    return { key: `question${at + 1}`, head: question, saved: `Rating of ${question}`, kind: "number", class: "n several", value, cell };
  };
  const columns = [{ key: "reader_id", head: "Reader", class: "name", cell: name }, questions.map(answers)];
  return list("ratings", readers.sort((a, b) => isTrusted(b) - isTrusted(a)), columns, state, { Case: id });
}

pages.rated = (state) => {
  const id = state.get("id") ?? "";
  const scores = scoresOf(id).toSorted((a, b) => alphabetical(a.question, b.question));
  if (!scores.length) return absent("rating", id);
  const queued = report.queue.find((row) => row.kind === "rating" && row.id === id);
  const questions = distinct(givenOf(id).map((row) => row.question)).sort(alphabetical);
  return [
    el("h1", {}, `Rated case ${id}`),
    caseOf(id).length > 0 && facts([["Leading label", link("case", { id }, leading(caseOf(id)[0].leaders))]]),
    queued && el("p", {}, "On ", el("b", {}, queued.leaders), `: ${queued.reason}`),
    report.leftOut.scores && scores.length < report.questions.length && notice("This file may have had no room for its other scores. This query gives them all:", queryFor("rating", id)),
    plainTable("Scores", scores, [{ ...questionColumn, class: "name", cell: ({ question }) => link("scores", { question }, question) }, scoreColumns(scores)]),
    el("h2", {}, "The ratings given"),
    questions.length < scores.length && note("This file has no room for all its ratings. They are in the input table."),
    questions.length > 0 && ratingList(id, questions, state),
  ];
};
