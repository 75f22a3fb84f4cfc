// The list of readers, and a page for each.
"use strict";

const readerOf = byId("readers");
const rankingsBy = once(() => Map.groupBy(report.rankings, (row) => row.reader_id));
const FLAGS = {
  guessing: "Their answers are no better than chance.",
  constant: "They nearly always give one answer.",
  contrary: "Their answers are worse than chance.",
  partial: "They favour one label, which the ratings allow for.",
  disagrees: "They differ from the other judges beyond chance.",
};
const flagOf = ({ flag, favourite }) => flag && [el("span", { class: "tag caution", title: FLAGS[flag] }, flag), favourite !== null && ` to ${favourite}`];

pages.readers = (state) => {
  const has = (key) => report.readers.some((row) => row[key] !== null);
  const columns = [
    idColumn("Reader", "reader"),
    sourceColumn(report.readers, "Of"),
    { key: "n_cases", head: "Read", kind: "number", cell: (row) => link("reader", { id: row.id }, whole(row.n_cases)) },
    has("accuracy") && intervalColumns({ key: "accuracy", head: "Accuracy", kind: "share", format: wholePercent, scale: shareScale }),
    has("agreement") && { key: "agreement", head: "Agreement", kind: "share", cell: (row) => wholePercent(row.agreement) },
    has("gold_accuracy") && [
      { key: "gold_accuracy", head: "On gold", kind: "share", cell: (row) => [wholePercent(row.gold_accuracy), row.n_gold > 0 && quiet(` of ${whole(row.n_gold)}`)] },
      { key: "n_gold", head: "Gold cases", kind: "number", hidden: true },
    ],
    has("worth") && { key: "worth", head: "A vote counts for", kind: "number", cell: (row) => hundredths(row.worth) },
    (has("accuracy") || has("flag")) && { key: "flag", head: "Flag", kind: "choice", cell: flagOf },
    has("favourite") && { key: "favourite", head: "Favourite", kind: "choice", hidden: true },
  ];
  const hasAccuracy = (source) => report.readers.some((row) => row.source === source && row.accuracy !== null);
  const about = (has("agreement") || has("accuracy")) && note(
    "The least reliable come first. ",
    has("agreement") && "Agreement is 100% for a reader whose first choice is always the others' favourite. ",
    hasAccuracy("rankings") && "Accuracy is how often their first choice is right, as far as the other readers and any gold tell. ",
    has("agreement") && !report.isLearned && "A run that learns across cases adds their accuracy. ",
    hasAccuracy("matches") && "A judge's accuracy is the share of their winners that the other judges rate higher. ",
    has("worth") && "A usual judge's vote counts for about 1. It counts for less if they guess, or gave so many that their tastes would weigh too much. ",
    "One who stands apart may be careless, or may see what the others miss.",
  );
  return listPage("readers", "Readers", columns, state, about, has("flag") && note(flagLegend(report.readers, FLAGS)), distinct(present(report.readers.map(unjudged))).map((why) => note(why)));
};

// Counts each label of a case against each first choice. A tie on either side counts for all its labels.
function answerMatrix(id, answers) {
  const met = answers.flatMap(({ leaders, first }) => leaders.flatMap((row) => first.map((column) => ({ row, column }))));
  const pairs = [...Map.groupBy(met, (pair) => JSON.stringify(pair)).values()].map((alike) => ({ ...alike[0], n: alike.length }));
  const [pairOf, totals] = [lookup(pairs, "row", "column"), countValues({ key: "leaders" }, answers)];
  const cell = (leaders, first) => {
    const n = pairOf(leaders, first)?.n;
    return n && { share: n / totals.get(leaders), text: whole(n), href: address("reader", { id, leaders, first }) };
  };
  return confusionMatrix(pairs, { rowHead: "the case's leading label", columnHead: "this reader's first choice", cell });
}

// Why a reader has no figure, if they have none.
function unjudged(reader) {
  if (reader.accuracy !== null || reader.agreement !== null) return null;
  return reader.source === "matches"
    ? "A judge is measured against the ratings that the other judges give, so one who judged alone is unchecked."
    : "A reader is measured against gold or the other readers of their cases, so one who read alone is unchecked.";
}

pages.reader = (state) => {
  const id = state.get("id") ?? "";
  const answers = (rankingsBy().get(id) ?? []).map((row) => {
    const [ranked] = caseOf(row.id);
    return { ...ranked, ties: row.ties, first: row.ties[0], differs: !row.ties[0].some((label) => ranked.leaders.includes(label)) };
  });
  if (!readerOf(id).length && !answers.length) return absent("reader", id);
  const nDiffering = answers.filter((row) => row.differs).length;
  const quality = (reader) =>
    facts([
      [reader.source === "matches" ? "Matches judged" : "Cases ranked", whole(reader.n_cases)],
      reader.accuracy !== null && ["Accuracy", [wholePercent(reader.accuracy), quiet(` ${wholePercent(reader.low)} to ${wholePercent(reader.high)}`)]],
      reader.expected_accuracy !== null && ["The others would have had", wholePercent(reader.expected_accuracy)],
      reader.agreement !== null && ["Agreement", wholePercent(reader.agreement)],
      reader.n_gold > 0 && [`On ${counted(reader.n_gold, "gold case")}`, wholePercent(reader.gold_accuracy)],
      reader.worth !== null && ["A vote counts for", hundredths(reader.worth)],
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
  return [
    el("h1", {}, `Reader ${id}`),
    readerOf(id).map((reader) => [quality(reader), unjudged(reader) && note(unjudged(reader))]),
    answers.length > 0 && [
      el("h2", {}, "Their cases"),
      note(
        "Their first choice is not a leading label in ",
        link("reader", { id, differs: "yes" }, `${whole(nDiffering)} of ${counted(answers.length, "ranking")}`),
        ", which come first.",
        partialCases(),
      ),
      list("answers", answers.sort((a, b) => b.differs - a.differs || b.certainty - a.certainty), columns, state, { Reader: id }),
      el("h2", {}, "What they confuse"),
      answerMatrix(id, answers),
    ],
  ];
};
