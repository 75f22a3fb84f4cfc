// What a team has to act on: the review queue, the changes and the rejects.
"use strict";

const kindColumn = { key: "kind", head: "Kind", kind: "choice", class: "short" };

pages.queue = (state) => {
  const columns = [
    { key: "priority", head: "Priority", kind: "number" },
    kindColumn,
    idColumn("Id"),
    leadersColumn("leaders", report.scores.length ? "Label or question" : "Label now"),
    certaintyColumn(),
    reasonColumn,
  ];
  const about = note("Everything that is not clear, from where another reader would help most.");
  return listPage("queue", "Review queue", columns, state, about);
};

pages.changes = (state) => {
  const has = (kind) => report.changes.some((row) => (row.kind === "rating") === (kind === "rating"));
  // What one of the two runs said. The keys of the earlier begin with old_.
  const side = (prefix, head, when) => {
    const said = (row) => (row.question === null ? leading(row[`${prefix}leaders`]) : row[`${prefix}score`] !== null && `${row.question} ${hundredths(row[`${prefix}score`])}`);
    const sure = certaintyColumn(`${prefix}certainty`, `Certainty ${when}`, `${prefix}standing`);
    return [
      { key: `${prefix}leaders`, head, kind: "choice", cell: said },
      has("label") && { ...sure, cell: (row) => row.question === null && sure.cell(row) },
      has("rating") && { key: `${prefix}score`, head: `Score ${when}`, kind: "number", hidden: true },
      { key: `${prefix}standing`, head: `Standing ${when}`, kind: "choice", cell: (row) => standingOf({ standing: row[`${prefix}standing`] }) },
    ];
  };
  const columns = [
    { key: "change", head: "Change", kind: "choice" },
    kindColumn,
    idColumn("Id"),
    has("rating") && { ...questionColumn, hidden: true },
    side("old_", "Was", "then"),
    side("", "Is now", "now"),
  ];
  const about = note("Everything that is new or removed, has another label, went into or out of a tie, or moved between clear and in doubt.");
  return listPage("changes", `Changes since run ${report.since}`, columns, state, about);
};

pages.rejects = (state) => {
  const isOfCase = ({ kind, id }) => ["ranking", "gold", "prediction"].includes(kind) && (caseOf(id).length > 0 || changeOf("case", id));
  const idOf = (row) => (isOfCase(row) ? linkTo("case", row.id) : unbroken(row.id));
  const columns = [
    kindColumn,
    { ...idColumn("Id"), cell: idOf },
    { key: "reader_id", head: "Reader or model", kind: "choice" },
    { key: "round", head: "Round", hidden: true },
    reasonColumn,
  ];
  const about = note("The run left these out. Mend the input, and the next run takes them in.");
  return listPage("rejects", "Rejects", columns, state, about);
};
