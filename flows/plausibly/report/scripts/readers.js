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
  const about = note(
    "The least reliable come first. Agreement is 100% for a reader whose first choice is always the others' favourite. ",
    has("accuracy") ? "Accuracy is how often their first choice is right, as far as the other readers and any gold tell. " : "A run that learns across cases adds their accuracy. ",
    "One who stands apart may be careless, or may see what the others miss.",
  );
  return listPage("readers", "Readers", columns, state, about);
};

// Counts each label of a case against each first choice. A tie on either side counts for all its labels.
function answerMatrix(id, answers) {
  const byLeader = Map.groupBy(answers.flatMap(({ leaders, first }) => leaders.map((label) => ({ label, first }))), ({ label }) => label);
  const rows = [...byLeader.keys()].sort((a, b) => byLeader.get(b).length - byLeader.get(a).length);
  const cell = (label, first) => {
    const n = byLeader.get(label).filter((answer) => answer.first.includes(first)).length;
    return n && { share: n / byLeader.get(label).length, text: whole(n), href: address("reader", { id, leaders: label, first }) };
  };
  const columns = distinct([...rows, ...answers.flatMap((answer) => answer.first)]);
  return matrix({ rowHead: "the case's leading label", columnHead: "this reader's first choice", rows, columns, cell });
}

pages.reader = (state) => {
  const id = state.get("id") ?? "";
  const answers = (rankingsBy().get(id) ?? []).map((row) => {
    const [ranked] = caseOf(row.id);
    return { ...ranked, ties: row.ties, first: row.ties[0], differs: !row.ties[0].some((label) => ranked.leaders.includes(label)) };
  });
  if (!readerOf(id).length && !answers.length) return absent("reader", id, "reader_agreement", "reader_id");
  const nDiffering = answers.filter((row) => row.differs).length;
  const quality = (reader) =>
    facts([
      [reader.source === "matches" ? "Matches judged" : "Cases ranked", whole(reader.n_cases)],
      reader.accuracy !== null && ["Accuracy", [wholePercent(reader.accuracy), quiet(` ${wholePercent(reader.low)} to ${wholePercent(reader.high)}`)]],
      reader.expected_accuracy !== null && ["The others would have had", wholePercent(reader.expected_accuracy)],
      reader.agreement !== null && ["Agreement", wholePercent(reader.agreement)],
      reader.n_gold > 0 && [`On ${counted(reader.n_gold, "gold case")}`, wholePercent(reader.gold_accuracy)],
      reader.flag && ["Flag", [flagOf(reader), " ", quiet(FLAGS[reader.flag])]],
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
  const about = note("How readers answer the cases of each true label. Anything off the diagonal is a label that they take for another.");
  const picture = matrix({ rowHead: "the true label", columnHead: "a reader's first choice", rows, cell });
  return listPage("confusions", "Confusions", columns, state, about, picture);
};
