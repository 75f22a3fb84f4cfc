// Columns that several lists share.
"use strict";

const yesOrNo = (key, head, test) => ({ key, head, kind: "choice", value: (row) => (test(row) ? "yes" : "no"), hidden: true });
const idColumn = (head, kind) => ({ key: "id", head, class: "name", cell: (row) => linkTo(kind ?? row.kind, row.id) });
const questionColumn = { key: "question", head: "Question", kind: "choice" };
const sourceColumn = (rows, head = "Counted in") => ({ key: "source", head, kind: "choice", hidden: rows.every((row) => row.source === rows[0].source) });
const chanceColumn = (key, head) => ({ key, head, kind: "share", cell: (row) => chance(row[key]) });

// Labels that tie exactly all lead, and none is called the winner.
const leading = (labels) => [joined(labels, " = "), labels.length > 1 && [" ", tag("tie")]];
const leadersColumn = (key, head) => ({ key, head, kind: "choice", cell: (row) => leading(row[key]) });

// One reader can't make a label certain, so no number is given.
const certainty = (value, standing) => (standing === "read once" ? quiet("one reader") : sureness(value));
const certaintyColumn = (key = "certainty", head = "Certainty", standing = "standing") => ({
  key,
  head,
  kind: "share",
  cell: (row) => certainty(row[key], row[standing]),
});

const standingOf = ({ standing }) => standing && el("span", { class: "unbroken" }, el("i", { class: `dot ${standing.replace(" ", "-")}` }), standing);
// Where the certainty alone would be clear, the cell says what the doubt is.
const standingColumn = {
  key: "standing",
  head: "Standing",
  kind: "choice",
  cell: (row) => [standingOf(row), row.standing === "in doubt" && row.certainty >= report.clear && el("small", {}, row.reason)],
};
// What each flag among some rows means, since neither a phone nor paper shows a tag's title.
const flagLegend = (rows, meanings) => distinct(present(rows.map((row) => row.flag))).map((flag) => [tag(flag, "caution"), ` ${meanings[flag]} `]);
const reasonColumn = { key: "reason", head: "Why", class: "long" };

// The chance that a row beats the one that comes next in the list's own order. That one is named, as sorting moves it.
const rivalColumns = (head, say = (row) => [el("b", {}, chance(row.p_better)), quiet(" against ", row.rival)]) => [
  { key: "p_better", head, kind: "share", class: "versus", cell: (row) => row.rival !== null && say(row) },
  { key: "rival", head: "Rival", kind: "choice", hidden: true },
];

// The rankings of a case, and the labels that lead it.
const [caseOf, sharesOf, rankingsOf, changesOf] = ["cases", "shares", "rankings", "changes"].map(byId);
const ranking = (ties) => ties.map((tie) => tie.join(" = ")).join(" > ");
const changeOf = (kind, id) => changesOf(id).find((row) => row.kind === kind);
