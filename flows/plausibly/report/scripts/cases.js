// The list of cases, and a page for each.
"use strict";

const categoryOf = once(() => new Map(report.categories.map((row) => [row.label, row.category])));
const distinct = (values) => [...new Set(values)];
const linkedDocuments = once(() => Map.groupBy(report.documents, (row) => row.case_id));

pages.cases = (state) => {
  const choice = (key, head, value) => ({ key, head, kind: "choice", hidden: true, value: (row) => distinct(value(row)) });
  const columns = [
    idColumn("Case", "case"),
    leadersColumn("leaders", "Leading label"),
    certaintyColumn(),
    standingColumn,
    { key: "runner_up", head: "Runner-up", kind: "choice", value: (row) => (row.leaders.length > 1 ? null : row.runner_up) },
    { key: "n_rankings", head: "Rankings", kind: "number" },
    choice("plausible", "Plausible label", (row) => [...row.leaders, ...sharesOf(row.id).filter((share) => share.listed).map((share) => share.label)]),
    report.categories.length > 0 && choice("category", "Category", (row) => row.leaders.map((label) => categoryOf().get(label))),
    choice("given", "A reader's first choice", (row) => rankingsOf(row.id).flatMap(({ ties }) => ties[0])),
    choice("reader", "Reader", (row) => rankingsOf(row.id).map(({ reader_id }) => reader_id)),
    yesOrNo("tied", "Tied", (row) => row.leaders.length > 1),
    yesOrNo("converged", "Converged", (row) => row.converged),
    { key: "ess", head: "Effective draws", kind: "number", hidden: true },
  ];
  const about = note("Those that most need review come first. A plausible label is one that any reader of the case listed.");
  return listPage("cases", "Cases", columns, state, about);
};

function shareTable(id) {
  const shares = sharesOf(id);
  const rest = 1 - shares.reduce((sum, share) => sum + share.plausibility, 0);
  const estimate = { key: "plausibility", head: "Plausibility", kind: "share", format: chance, low: "q05", high: "q95" };
  const columns = [
    { key: "label", head: "Label", class: "name", cell: (share) => [link("cases", { plausible: share.label }, share.label), !share.listed && quiet(" (unlisted)")] },
    ...intervalColumns({ ...estimate, scale: shareScale }).slice(0, 2),
    { key: "p_top1", head: report.isLearned ? "Chance that it is true" : "Chance that it leads", kind: "share", cell: (share) => chance(share.p_top1) },
  ];
  return [
    plainTable("Labels", shares, columns),
    rest > 1e-5 * shares.length + 1e-4 && note(`All other labels together have a plausibility of ${chance(rest)}.`),
  ];
}

function rankingList(id, leaders, state) {
  const groups = [...Map.groupBy(rankingsOf(id), (row) => JSON.stringify([row.ties, row.omitted])).values()];
  const rows = groups.map((alike) => ({
    ...alike[0],
    n: alike.reduce((sum, row) => sum + row.weight, 0),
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
  return list("rankings", rows.sort((a, b) => b.n - a.n), columns, state);
}

pages.case = (state) => {
  const id = state.get("id") ?? "";
  const [found] = caseOf(id);
  if (!found) return absent("case", id, "plausibilities", "case_id");
  const change = report.changes.find((row) => row.kind === "case" && row.id === id);
  const documents = linkedDocuments().get(id) ?? [];
  const query = `select * from ${report.schema}plausibilities where case_id = '${id.replaceAll("'", "''")}'`;
  return [
    el("h1", {}, `Case ${id}`),
    facts([
      ["Leading label", leading(found.leaders)],
      [found.leaders.length > 1 ? "Certainty of each" : "Certainty", certainty(found.certainty, found.standing)],
      ["Standing", standingOf(found)],
      ["Gold", found.gold],
      change && [`In run ${report.since}`, change.change === "new" ? "not there" : leading(change.old_leaders)],
      found.n_rejected > 0 && ["Left out", link("rejects", { q: id, kind: "ranking" }, counted(found.n_rejected, "ranking"))],
      !found.converged && ["Did not converge", `R-hat ${decimals(3)(found.rhat)}, ${counted(found.ess, "effective draw")}`],
      ["Documents", joined(documents.map((row) => linkTo("document", row.id)), ", ")],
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
      : [note("This file has no room for its labels and rankings. This query gives its labels:"), el("pre", {}, query)],
  ];
};
