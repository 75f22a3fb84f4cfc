// The list of readers, a page for each, and the labels that readers confuse.
"use strict";

const readerOf = byId("readers");
const rankingsBy = once(() => Map.groupBy(report.rankings, (row) => row.reader_id));
const FLAGS = {
  guessing: "Their answers are no better than chance.",
  constant: "They nearly always give one answer.",
  contrary: "Their answers are worse than chance.",
  disagrees: "They differ from the other judges beyond chance.",
};
const flagOf = ({ flag }) => flag && el("span", { class: "tag caution", title: FLAGS[flag] }, flag);

pages.readers = (state) => {
  const has = (key) => report.readers.some((row) => row[key] !== null);
  const columns = [
    idColumn("Reader", "reader"),
    report.readers.some((row) => row.source === "matches") && { key: "source", head: "Of", kind: "choice" },
    { key: "n_cases", head: "Read", kind: "number", cell: (row) => link("reader", { id: row.id }, whole(row.n_cases)) },
    has("accuracy") && intervalColumns({ key: "accuracy", head: "Accuracy", kind: "share", format: wholePercent, scale: shareScale }),
    has("agreement") && { key: "agreement", head: "Agreement", kind: "share", cell: (row) => wholePercent(row.agreement) },
    has("gold_accuracy") && { key: "gold_accuracy", head: "On gold", kind: "share", cell: (row) => wholePercent(row.gold_accuracy) },
    has("accuracy") && { key: "flag", head: "Flag", kind: "choice", cell: flagOf },
  ];
  return [
    el("h1", {}, "Readers"),
    note(
      "The least reliable come first. Agreement is 100% for a reader whose first choice is always the others' favourite. ",
      has("accuracy") ? "Accuracy is how often their first choice is right, as far as the other readers and any gold tell. " : "A run that learns across cases adds their accuracy. ",
      "One who stands apart may be careless, or may see what the others miss.",
    ),
    leftOut("readers"),
    list("readers", report.readers, columns, state),
  ];
};

// Counts each label of a case against each first choice. A tie on either side counts for all its labels.
function answerMatrix(id, answers) {
  const counts = new Map();
  for (const { leaders, first } of answers) {
    for (const label of leaders) {
      const row = counts.get(label) ?? counts.set(label, { n: 0, given: new Map() }).get(label);
      row.n += 1;
      for (const given of first) row.given.set(given, (row.given.get(given) ?? 0) + 1);
    }
  }
  const rows = [...counts.keys()].sort((a, b) => counts.get(b).n - counts.get(a).n);
  const cell = (label, first) => {
    const n = counts.get(label).given.get(first);
    return n && { share: n / counts.get(label).n, text: whole(n), href: address("reader", { id, leaders: label, first }) };
  };
  const columns = distinct([...rows, ...answers.flatMap((it) => it.first)]);
  return matrix({ rowHead: "the case's leading label", columnHead: "this reader's first choice", rows, columns, cell });
}

pages.reader = (state) => {
  const id = state.get("id") ?? "";
  const answers = (rankingsBy().get(id) ?? []).map((row) => {
    const [it] = caseOf(row.id);
    return { ...it, ties: row.ties, first: row.ties[0], differs: !row.ties[0].some((label) => it.leaders.includes(label)) };
  });
  if (!readerOf(id).length && !answers.length) return absent("reader", id, "reader_agreement", "reader_id");
  const nDiffering = answers.filter((row) => row.differs).length;
  const quality = (it) =>
    facts([
      [it.source === "matches" ? "Matches judged" : "Cases ranked", whole(it.n_cases)],
      it.accuracy !== null && ["Accuracy", [wholePercent(it.accuracy), quiet(` ${wholePercent(it.low)} to ${wholePercent(it.high)}`)]],
      it.expected_accuracy !== null && ["The others would have had", wholePercent(it.expected_accuracy)],
      it.agreement !== null && ["Agreement", wholePercent(it.agreement)],
      it.n_gold > 0 && [`On ${counted(it.n_gold, "gold case")}`, wholePercent(it.gold_accuracy)],
      it.flag && ["Flag", [flagOf(it), " ", quiet(FLAGS[it.flag])]],
    ]);
  const columns = [
    { ...idColumn("Case", "case"), key: "case", value: (row) => row.id }, // in this address, id is the reader
    { key: "ranking", head: "Their ranking", class: "long", value: (row) => ranking(row.ties) },
    leadersColumn("leaders", "Leading label"),
    certaintyColumn(),
    { ...yesOrNo("differs", "Differs", (row) => row.differs), hidden: false },
    { key: "first", head: "Their first choice", kind: "choice", hidden: true },
  ];
  const isPartial = report.leftOut.cases || report.cases.some((row) => !row.has_details);
  return [
    el("h1", {}, `Reader ${id}`),
    readerOf(id).map(quality),
    answers.length > 0 && [
      el("h2", {}, "Their cases"),
      note(
        "Their first choice is not a leading label in ",
        link("reader", { id, differs: "yes" }, `${whole(nDiffering)} of ${counted(answers.length, "ranking")}`),
        ", which come first.",
        isPartial && " These are only of the cases that this file holds.",
      ),
      list("answers", answers.sort((a, b) => b.differs - a.differs || b.certainty - a.certainty), columns, state),
      el("h2", {}, "What they confuse"),
      answerMatrix(id, answers),
    ],
  ];
};

pages.confusions = (state) => {
  const pairs = new Map(report.confusions.map((row) => [JSON.stringify([row.true_label, row.given_label]), row]));
  const casesOf = (row) => address("cases", { leaders: row.true_label, given: row.given_label });
  const cell = (...pair) => {
    const row = pairs.get(JSON.stringify(pair));
    return row?.probability >= 0.005 ? { share: row.probability, text: chance(row.probability), href: casesOf(row) } : null;
  };
  const columns = [
    { key: "true_label", head: "True label", kind: "choice" },
    { key: "given_label", head: "First choice", kind: "choice" },
    { key: "probability", head: "Share of answers", kind: "share", cell: (row) => el("a", { href: casesOf(row) }, chance(row.probability)) },
    { key: "base_rate", head: "True label's share of cases", kind: "share", cell: (row) => chance(row.base_rate) },
  ];
  const rows = distinct(report.confusions.map((row) => row.true_label));
  return [
    el("h1", {}, "Confusions"),
    note("How readers answer the cases of each true label. Anything off the diagonal is a label that they take for another."),
    matrix({ rowHead: "the true label", columnHead: "a reader's first choice", rows, cell }),
    leftOut("confusions"),
    list("confusions", report.confusions, columns, state),
  ];
};
