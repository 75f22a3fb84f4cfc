// What a team has to act on: the review queue, the changes and the rejects.
"use strict";

const kindColumn = { key: "kind", head: "Kind", kind: "choice", class: "short" };

pages.queue = (state) => {
  const columns = [
    { key: "priority", head: "Priority", kind: "number" },
    kindColumn,
    idColumn("Id"),
    leadersColumn("leaders", "Label now"),
    certaintyColumn(),
    reasonColumn,
  ];
  const about = note("Everything that is not clear, from where another reader would help most.");
  return listPage("queue", "Review queue", columns, state, about);
};

pages.changes = (state) => {
  const columns = [
    { key: "change", head: "Change", kind: "choice", class: "short" },
    kindColumn,
    { ...idColumn("Id"), cell: (row) => (row.change === "removed" ? row.id : linkTo(row.kind, row.id)) },
    leadersColumn("old_leaders", "Was"),
    certaintyColumn("old_certainty", "Certainty then", "old_standing"),
    leadersColumn("leaders", "Is now"),
    certaintyColumn(),
  ];
  const about = note("Every case and document whose label changed, or that is new or removed.");
  return listPage("changes", report.since ? `Changes since run ${report.since}` : "Changes", columns, state, about);
};

pages.rejects = (state) => {
  const idOf = ({ kind, id }) => (["ranking", "gold", "prediction"].includes(kind) && caseOf(id).length ? linkTo("case", id) : id);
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
