// The lists of documents and of classes, and a page for each document.
"use strict";

const [documentOf, chancesOf] = ["documents", "chances"].map(byId);
const classOf = once(() => new Map(report.classes.map((row) => [row.label, row])));
const probability = (row) => (row.source === "known" ? quiet("known") : sureness(row.certainty));
const chips = (words, marked) => joined(words.map((word) => el(marked?.has(word) ? "mark" : "span", { class: "tag" }, word)), " ");
const hasTexts = once(() => report.documents.some((row) => row.text !== null));
// A saved text may be cut short, so it has a name that no load takes for the text itself.
const textColumn = (value) => ({ key: "text", head: "Text", saved: "How it begins", class: "long text", value, cell: (row) => el("span", {}, value(row)) });

pages.documents = (state) => {
  const columns = [
    idColumn("Document", "document"),
    { key: "label", head: "Label", kind: "choice" },
    { key: "certainty", head: "Probability", kind: "share", cell: probability },
    standingColumn,
    { key: "runner_up", head: "Runner-up", kind: "choice" },
    { key: "source", head: "Rests on", kind: "choice" },
    { key: "hidden_guess", head: "Read while hidden as", kind: "choice", hidden: true },
    yesOrNo("known", "Known label", (row) => row.source === "known"),
    hasTexts() && textColumn((row) => row.text),
  ];
  const about = note("Those that most need review come first.");
  return listPage("documents", "Documents", columns, state, about);
};

// The labels that a document may have, with their classes' words. A known label stands beside its rival.
function likelyLabels(found, issue) {
  const words = new Set(found.text?.normalize("NFKC").toLowerCase().match(/[\p{L}\p{M}\p{N}]+/gu));
  const isKnown = found.source === "known";
  const rival = issue?.suggested_label && issue.suggested_label !== found.label && { label: issue.suggested_label, role: "its likeliest rival" };
  const columns = [
    { key: "label", head: "Label", class: "name", cell: (row) => link("documents", { label: row.label }, row.label) },
    isKnown
      ? { key: "role", head: "Is", class: "short" }
      : { key: "probability", head: "Probability", class: "drawn", cell: (row) => [interval(shareScale, 0, row.probability, row.probability), sureness(row.probability)] },
    { key: "words", head: "The class's telling words", class: "long", cell: (row) => chips(classOf().get(row.label)?.words ?? [], words) },
  ];
  return plainTable("Likely labels", isKnown ? present([{ label: found.label, role: "the known label" }, rival]) : chancesOf(found.id), columns);
}

pages.document = (state) => {
  const id = state.get("id") ?? "";
  const [[found], [issue]] = [documentOf(id), issueOf(id)];
  if (!found) return absent("document", id);
  const why = {
    // The queue's reason says the same of a label that is in doubt.
    known: !found.reason && ["Its label was given.", found.hidden_guess ? ` With that hidden, the model read it as "${found.hidden_guess}".` : " It was not checked."],
    readers: ["It rests on the readers of case ", linkTo("case", found.case_id), ", and on its own words."],
    model: "Nobody has read it. It rests on its words, and on its embedding if the run used those.",
  }[found.source];
  return [
    el("h1", {}, `Document ${id}`),
    facts([
      ["Label", found.label],
      issue ? ["Chance that it is wrong", chance(issue.p_wrong)] : ["Probability", probability(found)],
      ["Standing", standingOf(found)],
      formerly("document", id),
      found.source !== "known" && found.familiarity !== null && ["Wording seen in known documents", wholePercent(found.familiarity)],
    ]),
    found.text === null ? note(withCode("Its text is not in this file. `plausibly report --texts` includes it.")) : el("blockquote", {}, found.text),
    el("h2", {}, "Why"),
    el("p", {}, why, " ", found.reason),
    found.text !== null && note("The telling words that its text has are marked."),
    likelyLabels(found, issue),
    issue && neighbours(issue),
  ];
};

pages.classes = (state) => {
  const leads = (key, head, kind, filter) => ({
    key,
    head,
    kind,
    cell: (row) => (row[key] === null ? "–" : link("documents", filter(row.label), (kind === "share" ? wholePercent : whole)(row[key]))),
  });
  const columns = [
    { key: "label", head: "Class", class: "name" },
    leads("n_documents", "Documents", "number", (label) => ({ label })),
    leads("n_known", "Known", "number", (label) => ({ label, known: "yes" })),
    leads("precision", "Precision", "share", (label) => ({ hidden_guess: label })),
    leads("recall", "Recall", "share", (label) => ({ label, known: "yes" })),
    { key: "words", head: "Telling words", class: "long", cell: (row) => chips(row.words.slice(0, 8)) },
  ];
  const about = [
    note("Telling words are commoner in a class than outside it. Precision and recall come from hiding known labels and predicting them."),
    !hasTexts() && note(withCode("Numbers, and words that fewer than five documents have, are not in this file. `plausibly report --texts` includes them.")),
  ];
  return listPage("classes", "Classes", columns, state, about);
};
