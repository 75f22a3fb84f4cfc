// The ratings: each case's scores, each question's agreement, and who is harsh.
"use strict";

const questionColumn = { key: "question", head: "Question", kind: "choice" };

pages.scores = (state) => {
  const [score, ends, high] = intervalColumns({ key: "score", head: "Score", kind: "number", format: decimals(2) });
  const onOwnScale = (row) => [
    interval(scaleFor([row.lowest, row.highest]), row.low, row.score, row.high),
    row.low !== null && quiet(`${decimals(2)(row.low)} to ${decimals(2)(row.high)}`),
  ];
  const columns = [
    { key: "id", head: "Case", class: "name", cell: (row) => link("scores", { id: row.id }, row.id) },
    questionColumn,
    score,
    { ...ends, cell: onOwnScale },
    high,
    report.scores.some((row) => row.p_yes !== null) && { key: "p_yes", head: "Chance that most say yes", kind: "share", cell: (row) => chance(row.p_yes) },
    { key: "mean", head: "Mean given", kind: "number", cell: (row) => decimals(2)(row.mean) },
    { key: "n_ratings", head: "Ratings", kind: "number" },
    standingColumn,
    yesOrNo("converged", "Converged", (row) => row.converged),
  ];
  const about = note("A score is the mean rating that the whole pool of readers would give. The least certain come first.");
  return listPage("scores", "Scores", columns, state, about);
};

pages.habits = (state) => {
  const agreement = { key: "alpha", head: "Alpha", kind: "number", format: decimals(2), reference: 0 };
  const ends = (rows, ...more) => scaleFor([...more, ...rows.flatMap((row) => [row.low, row.high])]);
  const columns = [
    { key: "reader_id", head: "Reader", class: "name" },
    questionColumn,
    intervalColumns({ key: "leniency", head: "Leniency", kind: "number", format: decimals(2), scale: ends(report.habits, 0), reference: 0 }),
    { key: "noise", head: "Noise", kind: "number", cell: (row) => decimals(2)(row.noise) },
    { key: "n_ratings", head: "Ratings", kind: "number" },
    { key: "flag", head: "Flag", kind: "choice", cell: (row) => row.flag && el("span", { class: "tag caution" }, row.flag) },
  ];
  return [
    el("h1", {}, "Raters"),
    note("Krippendorff's ordinal alpha is 1 where readers always agree, and 0 where they agree no more than by chance."),
    plainTable("Agreement", report.questions, [
      { ...questionColumn, class: "name" },
      ...intervalColumns({ ...agreement, scale: ends(report.questions, 0, 1) }).slice(0, 2),
      { key: "n_cases", head: "Cases with two readers", kind: "number" },
    ]),
    report.habits.length > 0 && [
      el("h2", {}, "Habits"),
      note("A harsh reader has a leniency below zero, in points of the question's scale. Flagged readers are left out of the scores."),
      leftOut("habits"),
      list("habits", report.habits, columns, state),
    ],
  ];
};
