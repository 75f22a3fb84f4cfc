// The labels that readers take for one another.
"use strict";

// A share also counts cases in which the true label has a chance but does not lead, so it may have no case to show.
const confusionRows = once(() => {
  const pairsOf = (row) => row.leaders.flatMap((label) => rankingsOf(row.id).flatMap(({ ties }) => ties[0].map((first) => JSON.stringify([label, first]))));
  const counts = countValues({ value: pairsOf }, report.cases);
  return report.confusions.map((row) => ({ ...row, n_cases: counts.get(JSON.stringify([row.true_label, row.given_label])) ?? 0 }));
});

pages.confusions = (state) => {
  const rows = confusionRows();
  const pairOf = lookup(rows, "true_label", "given_label");
  const casesOf = (row) => row.n_cases > 0 && address("cases", { leaders: row.true_label, given: row.given_label });
  const cell = (...pair) => {
    const row = pairOf(...pair);
    return row?.probability >= 0.005 ? { share: row.probability, text: chance(row.probability), href: casesOf(row) } : null;
  };
  const columns = [
    { key: "true_label", head: "True label", kind: "choice" },
    { key: "given_label", head: "First choice", kind: "choice" },
    chanceColumn("probability", "Share of answers"),
    { key: "n_cases", head: "Cases that show it", kind: "number", cell: (row) => (row.n_cases ? el("a", { href: casesOf(row) }, whole(row.n_cases)) : "0") },
    chanceColumn("base_rate", "True label's share of cases"),
  ];
  const pairs = rows.map((row) => ({ row: row.true_label, column: row.given_label, n: row.base_rate * row.probability }));
  return [
    el("h1", {}, "Confusions"),
    note(
      "How readers answer the cases of each true label. Anything off the diagonal is a label that they take for another. ",
      "A case counts for each label by its chance, so a faint square may have no case that its label leads, and no link.",
    ),
    rows.some((row) => row.probability !== null)
      ? confusionMatrix(pairs, { rowHead: "the true label", columnHead: "a reader's first choice", cell })
      : notice("No case has gold or a second reader, so nothing shows how often an answer is right."),
    leftOut("confusions"),
    list("confusions", rows, columns, state),
  ];
};
