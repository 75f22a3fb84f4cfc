// How good the team's models are.
"use strict";

pages.models = (state) => {
  const depths = distinct(report.models.map((row) => row.k));
  const k = depths.find((depth) => depth === Number(state.get("k"))) ?? depths[0];
  const rows = report.models.filter((row) => row.k === k);
  const differ = rows.some((row) => row.rival !== null && (row.n_shared !== row.n_cases || row.n_cases !== rows.at(-1).n_cases));
  const guesses = (row, text) => link("guesses", { model: row.model }, text);
  const beats = (row) =>
    row.n_shared
      ? [el("b", {}, chance(row.p_better)), quiet(" against ", row.rival, differ && `, on ${counted(row.n_shared, "shared case")}`)]
      : quiet(`no case shared with ${row.rival}`);
  const columns = [
    { key: "place", head: "Place", kind: "number" },
    { key: "model", head: "Model", class: "name", cell: (row) => guesses(row, row.model) },
    intervalColumns({ key: "accuracy", head: "Accuracy", kind: "share", format: percent, scale: scaleOver(rows) }),
    { key: "naive_accuracy", head: "Naive", kind: "share" },
    { key: "n_cases", head: "Cases", kind: "number", cell: (row) => guesses(row, whole(row.n_cases)) },
    rivalColumns("Chance that it is better", beats),
  ];
  return [
    el("h1", {}, "Models"),
    note(
      "Accuracy allows for the doubt about each case's label. The naive figure takes the readers' vote as the truth. ",
      "Both are as far as the readers can tell, so they understate a model that knows more than they do.",
    ),
    differ && notice("The models predicted different cases, so their accuracies can't be compared. Their places come from the cases that each two share."),
    choices("How many of a model's best labels count", depths.map((depth) => [`Top ${depth}`, { k: depth }, depth === k])),
    list("models", rows, columns, state, { Top: k }),
  ];
};

pages.guesses = (state) => {
  const columns = [
    idColumn("Case", "case"),
    { key: "model", head: "Model", kind: "choice" },
    leadersColumn("guess", "Its first guess"),
    { key: "chance", head: "Chance that it is right", kind: "share", cell: (row) => certainty(row.chance, caseOf(row.id)[0]?.standing) },
    { key: "leaders", head: "Leading label", kind: "choice", value: (row) => caseOf(row.id)[0]?.leaders, cell: (row) => leading(caseOf(row.id)[0]?.leaders ?? []) },
  ];
  const about = note("A model's top-1 accuracy is the mean of these chances. The likeliest mistakes come first.");
  return listPage("guesses", "The models' guesses", columns, state, about);
};
