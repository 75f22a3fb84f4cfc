// The known labels that may be wrong.
"use strict";

const issueOf = byId("issues");

// Links to the documents before and after one, so that the list can be worked through from their pages.
function neighbours({ place }) {
  const step = (text, issue) => issue && link("document", { id: issue.id }, text);
  const within = link("issues", {}, `Number ${whole(place)} among the known labels that may be wrong`);
  return el("nav", { class: "pager", "aria-label": "Known labels" }, step("Previous", report.issues[place - 2]), within, step("Next", report.issues[place]));
}

pages.issues = (state) => {
  const textOf = (row) => documentOf(row.id)[0]?.text ?? null;
  const columns = [
    { key: "place", head: "Place", kind: "number" },
    idColumn("Document", "document"),
    { key: "known_label", head: "Known label", kind: "choice" },
    { key: "suggested_label", head: "Suggested label", kind: "choice" },
    chanceColumn("p_wrong", "Chance that it is wrong"),
    { key: "n_expected", head: "Wrong up to here", saved: "Expected to be wrong up to here", kind: "number", cell: (row) => tenths(row.n_expected) },
    hasTexts() && textColumn(textOf),
  ];
  const about = [
    note("Each known label was hidden, and judged from its text and the other documents. Work down the list for as long as you find errors. The running total says how many to expect."),
    note(
      withCode("To correct some, save the list, change its column Known label, and give it to `plausibly load documents FILE --column document_id=Document`."),
      report.issues.some((row) => [row.id, row.known_label, row.suggested_label].some(readsAsFormula)) && " First take out the ' that the file has before any id or label that a spreadsheet would run as a formula.",
    ),
  ];
  return listPage("issues", "Known labels that may be wrong", columns, state, about);
};
