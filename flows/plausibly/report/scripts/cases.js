// The list of cases, and a page for each.
"use strict";

const categoryOf = once(() => new Map(report.categories.map((row) => [row.label, row.category])));
const linkedDocuments = once(() => Map.groupBy(report.documents, (row) => row.case_id));
const plausibleIn = (row) => distinct([...row.leaders, ...sharesOf(row.id).filter((share) => share.listed).map((share) => share.label)]);
// Says so if counts of the cases here would not be of them all.
const partialCases = () => (Boolean(report.leftOut.cases) || report.cases.some((row) => !row.has_details)) && " These are only of the cases that this file holds.";
const topChance = () => (report.isLearned ? "true" : "leading");

// One label's own numbers in each case. A case that no reader gave it to may have none.
function labelColumns(label) {
  const column = (key, head, cell) => {
    const value = (row) => sharesOf(row.id).find((share) => share.label === label)?.[key] ?? null;
    return { key, head, kind: "share", value, cell: (row) => cell(value(row), row.standing) };
  };
  return [
    column("plausibility", `Plausibility of ${label}`, (value) => el("b", {}, chance(value))),
    column("p_top1", `Chance that ${label} is ${topChance()}`, certainty),
    { ...yesOrNo("leads", `${label} leads`, (row) => row.leaders.includes(label)), hidden: false },
  ];
}

pages.cases = (state) => {
  const choice = (key, head, value) => ({ key, head, kind: "choice", hidden: true, value: (row) => distinct(value(row)) });
  const columns = () => {
    const label = state.get("plausible") || state.get("leaders") || state.get("given");
    const runnerUp = (row) => (row.leaders.length > 1 ? null : row.runner_up);
    return [
      idColumn("Case", "case"),
      choice("plausible", "Plausible label", plausibleIn),
      label ? labelColumns(label) : [],
      leadersColumn("leaders", "Leading label"),
      certaintyColumn(),
      standingColumn,
      { key: "runner_up", head: "Runner-up", kind: "choice", value: runnerUp, hidden: Boolean(label) },
      { key: "n_rankings", head: "Rankings", kind: "number" },
      report.categories.length > 0 && choice("category", "Category", (row) => row.leaders.map((label) => categoryOf().get(label))),
      choice("given", "A reader's first choice", (row) => rankingsOf(row.id).flatMap(({ ties }) => ties[0])),
      choice("reader", "Reader", (row) => rankingsOf(row.id).map(({ reader_id }) => reader_id)),
      yesOrNo("tied", "Tied", (row) => row.leaders.length > 1),
      yesOrNo("converged", "Converged", (row) => row.converged),
      { key: "ess", head: "Effective draws", kind: "number", hidden: true },
    ];
  };
  const about = note("Those that most need review come first. Filter by a label to see its own numbers. A plausible label is one that leads, or that any reader of the case listed.");
  return listPage("cases", "Cases", columns, state, about);
};

function shareTable(id) {
  const shares = sharesOf(id);
  const rest = 1 - sum(shares.map((share) => share.plausibility));
  const estimate = { key: "plausibility", head: "Plausibility", kind: "share", format: chance, low: "q05", high: "q95" };
  const columns = [
    { key: "label", head: "Label", class: "name", cell: (share) => [link("cases", { plausible: share.label }, share.label), !share.listed && quiet(" (unlisted)")] },
    intervalColumns({ ...estimate, scale: shareScale }),
    { key: "p_top1", head: `Chance that it is ${topChance()}`, kind: "share", cell: (share) => sureness(share.p_top1) },
  ];
  return [
    plainTable("Labels", shares, columns),
    rest > 1e-5 * shares.length + 1e-4 && note(`All other labels together have a plausibility of ${chance(rest)}.`),
  ];
}

// What a case or document was in the earlier run, if that was something else.
function formerly(kind, id) {
  const change = changeOf(kind, id);
  const was = () => [leading(change.old_leaders), quiet(", ", change.old_standing)];
  return change && [`In run ${report.since}`, change.change.includes("new") ? "not there" : was()];
}

function rankingList(id, leaders, state) {
  const groups = [...Map.groupBy(rankingsOf(id), (row) => JSON.stringify([row.ties, row.omitted])).values()];
  const rows = groups.map((alike) => ({
    ...alike[0],
    n: sum(alike.map((row) => row.weight)),
    readers: distinct(present(alike.map(({ reader_id }) => reader_id))),
  }));
  const readers = ({ readers }) => {
    const links = joined(readers.map((reader) => linkTo("reader", reader)), ", ");
    if (readers.length <= 12) return readers.length ? links : quiet("anonymous");
    return el("details", {}, el("summary", {}, counted(readers.length, "reader")), links);
  };
  const columns = [
    { key: "ranking", head: "Ranking, best first", class: "long", value: (row) => ranking(row.ties) },
    { key: "n", head: "Given", kind: "number" },
    { key: "readers", head: "By", kind: "choice", cell: readers },
    { key: "first", head: "First choice", kind: "choice", value: (row) => row.ties[0], hidden: true },
    { ...yesOrNo("dissents", "Dissents", (row) => !row.ties[0].some((label) => leaders.includes(label))), hidden: false },
    { key: "omitted", head: "Labels left out", kind: "choice", value: (row) => (row.omitted === "below" ? "ranked below" : "not shown") },
  ];
  return list("rankings", rows.sort((a, b) => b.n - a.n), columns, state, { Case: id });
}

pages.case = (state) => {
  const id = state.get("id") ?? "";
  const [found] = caseOf(id);
  if (!found) return absent("case", id);
  const documents = linkedDocuments().get(id) ?? [];
  return [
    el("h1", {}, `Case ${id}`),
    facts([
      ["Leading label", leading(found.leaders)],
      [found.leaders.length > 1 ? "Certainty of each" : "Certainty", certainty(found.certainty, found.standing)],
      ["Standing", standingOf(found)],
      ["Gold", found.gold],
      formerly("case", id),
      found.n_rejected > 0 && ["Left out", link("rejects", { q: id, kind: "ranking" }, counted(found.n_rejected, "ranking"))],
      !found.converged && ["Did not converge", `R-hat ${decimals(3)(found.rhat)}, ${counted(found.ess, "effective draw")}`],
      ["Documents", joined(documents.map((row) => linkTo("document", row.id)), ", ")],
      scoresOf(id).length > 0 && ["Ratings", link("rated", { id }, counted(scoresOf(id).length, "score"))],
    ]),
    found.reason && el("p", {}, found.reason),
    found.has_details
      ? [
          el("h2", {}, "Labels"),
          note(document.querySelector("#plausibility dd").textContent),
          shareTable(id),
          el("h2", {}, counted(found.n_rankings, "ranking")),
          rankingList(id, found.leaders, state),
        ]
      : [note("This file has no room for its labels and rankings. This query gives its labels:"), queryFor("case", id)],
  ];
};
