// The labels of the cases: where each leads, and where it is plausible without leading.
"use strict";

const labelCounts = once(() => {
  const [leads, plausible] = [(row) => row.leaders, plausibleIn].map((value) => countValues({ value }, report.cases));
  const rows = [...plausible].map(([label, n]) => ({ label, n, n_leading: leads.get(label) ?? 0, n_behind: n - (leads.get(label) ?? 0) }));
  return rows.sort((a, b) => b.n - a.n || alphabetical(a.label, b.label));
});

pages.labels = (state) => {
  const casesOf = (row, filter, text) => link("cases", { plausible: row.label, ...filter, sort: "-p_top1" }, text);
  const count = (key, head, filter) => ({ key, head, kind: "number", cell: (row) => (row[key] ? casesOf(row, filter, whole(row[key])) : "0") });
  const columns = [
    { key: "label", head: "Label", class: "name", cell: (row) => casesOf(row, {}, row.label) },
    report.categories.length > 0 && { key: "category", head: "Category", kind: "choice", value: (row) => categoryOf().get(row.label) },
    count("n", "Plausible in", {}),
    count("n_leading", "Leads in", { leads: "yes" }),
    count("n_behind", "Plausible, but not leading", { leads: "no" }),
  ];
  return [
    el("h1", {}, "Labels"),
    note("A label is plausible in a case if it leads, or any reader of the case listed it. Each count opens its cases, from the likeliest on.", partialCases()),
    list("labels", labelCounts(), columns, state),
  ];
};
