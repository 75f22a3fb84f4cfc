// How good the teams' models are, and whether Plausibly's own probabilities come true.
"use strict";

pages.models = (state) => {
  const depths = distinct(report.models.map((row) => row.k));
  const k = depths.find((depth) => depth === Number(state.get("k"))) ?? depths[0];
  const rows = report.models.filter((row) => row.k === k);
  const differ = rows.some((row) => row.rival !== null && (row.n_shared !== row.n_cases || row.n_cases !== rows.at(-1).n_cases));
  const scale = scaleFor(rows.flatMap((row) => [row.low, row.high]));
  const guesses = (row, text) => link("guesses", { model: row.model }, text);
  const beats = (row) => row.rival !== null && (row.n_shared ? [chance(row.p_better), differ && quiet(` on ${whole(row.n_shared)} shared`)] : quiet("no shared case"));
  const columns = [
    { key: "place", head: "Place", kind: "number" },
    { key: "model", head: "Model", class: "name", cell: (row) => guesses(row, row.model) },
    intervalColumns({ key: "accuracy", head: "Accuracy", kind: "share", format: percent, scale }),
    { key: "naive_accuracy", head: "Naive", kind: "share" },
    { key: "n_cases", head: "Cases", kind: "number", cell: (row) => guesses(row, whole(row.n_cases)) },
    { key: "p_better", head: "Chance that it beats the next", kind: "share", cell: beats },
  ];
  return [
    el("h1", {}, "Models"),
    note(
      "Accuracy allows for the doubt about each case's label. The naive figure takes the readers' vote as the truth. ",
      "Both are as far as the readers can tell, so they understate a model that knows more than they do.",
    ),
    differ && el("p", { class: "left-out" }, "The models predicted different cases, so their accuracies can't be compared. Their places come from the cases that each two share."),
    choices("How many of a model's best labels count", "models", "k", depths, k, (depth) => `Top ${depth}`),
    list("models", rows, columns, state),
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

const CHECKS = {
  first_choice: "A hidden reader puts the case's label first",
  unlisted: "A hidden reader puts an unlisted label first",
  log_loss: "Log loss of a hidden reader's first choice",
  gold: "The label matches the hidden gold",
  rating_error: "Error in predicting a hidden rating",
  rating_interval: "A hidden rating is in its interval",
};

pages.checks = () => {
  const written = (key, head) => ({ key, head, kind: "number", cell: (row) => (["log_loss", "rating_error"].includes(row.name) ? decimals(2) : percent)(row[key]) });
  const picture = ({ claimed, observed, se }) => {
    const reach = Math.max(5 * se, Math.abs(observed - claimed));
    return interval(scaleFor([claimed - reach, claimed + reach]), claimed - 3 * se, observed, claimed + 3 * se, claimed);
  };
  const verdict = ({ passed }) => el("span", { class: `tag ${passed === false ? "caution" : ""}` }, passed ? "passed" : passed === null ? "too few cases" : "failed");
  const columns = [
    { key: "name", head: "Check", class: "name", cell: (row) => [CHECKS[row.name] ?? row.name, row.question !== null && [" ", quiet(row.question)]] },
    written("claimed", "Claimed"),
    written("observed", "Observed"),
    { key: "se", head: "Observed against claimed", cell: picture },
    { key: "n_cases", head: "Cases", kind: "number" },
    { key: "passed", head: "Verdict", cell: verdict },
  ];
  return [
    el("h1", {}, "Checks of the fit"),
    note(
      "Readers and gold were hidden from the model, which then said what to expect of them. The line is what it claimed, ",
      "the band reaches three standard errors either way, and the dot is what happened.",
    ),
    plainTable("Checks", report.checks, columns),
  ];
};
