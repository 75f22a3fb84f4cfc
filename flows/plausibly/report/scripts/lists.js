// A list that can be searched, filtered, sorted, paged and saved. Its whole state is in the address.
//
// A column has a `key` and a `head`, and may have:
//   value(row)  what it holds, if not row[key]. An array is several values.
//   cell(row)   what is shown, if not that.
//   kind        "choice", "number" or "share", for its filter. Without one it is text.
//   saved       its name in a file and among the filters, if not `head`.
//   hidden      true if it is only filtered by, and saved.
"use strict";

const PAGE_SIZES = [50, 200, 1000];
// A choice among more values than this is typed.
const MOST_CHOICES = 2000;
const alphabetical = new Intl.Collator("en", { numeric: true }).compare;

const isNumeric = (column) => column.kind === "number" || column.kind === "share";
const valueOf = (column, row) => (column.value ? column.value(row) : row[column.key]);
const valuesOf = (column, row) => present([valueOf(column, row)]);

// Returns the test that the address asks of a column's values, if any.
function filterOf(column, state) {
  if (isNumeric(column)) {
    const unit = column.kind === "share" ? 100 : 1;
    const [from, below] = ["from", "below"].map((end) => parseFloat(state.get(`${column.key}.${end}`)) / unit);
    if (Number.isNaN(from) && Number.isNaN(below)) return null;
    return (values) => values.some((value) => !(value < from) && !(value >= below));
  }
  const wanted = state.get(column.key);
  if (!wanted) return null;
  if (column.kind === "choice") return (values) => values.some((value) => String(value) === wanted);
  const matches = matcher(wanted);
  return (values) => values.some((value) => matches(searchable(String(value), [])));
}

// Sorts the items by their rows' values in a column. Those with no value come last either way.
function sortBy(column, sign, items) {
  const keyOf = (values) => (isNumeric(column) ? values[0] : values.join(" ") || undefined);
  const compare = isNumeric(column) ? (a, b) => a - b : alphabetical;
  for (const item of items) item.key = keyOf(valuesOf(column, item.row));
  items.sort(({ key: a }, { key: b }) => (a === undefined || b === undefined ? (a === undefined) - (b === undefined) : sign * compare(a, b)));
}

// Returns a function from an address's state to the rows that it shows, in order.
function rowFinder(rows, columns) {
  const texts = columns.filter((column) => !isNumeric(column));
  const idColumn = columns.find((column) => column.key === "id") ?? texts[0];
  const index = once(() =>
    rows.map((row) => searchable(valuesOf(idColumn, row).join(" "), texts.flatMap((column) => valuesOf(column, row)))),
  );
  return (state) => {
    const [query, sort] = [state.get("q")?.trim(), state.get("sort") ?? ""];
    const fits = query ? index().map(matcher(query)) : rows.map(() => 1);
    const filters = columns.map((column) => [column, filterOf(column, state)]).filter(([, passes]) => passes);
    const found = rows
      .map((row, at) => ({ row, fit: fits[at] }))
      .filter(({ row, fit }) => fit && filters.every(([column, passes]) => passes(valuesOf(column, row))));
    const sorted = columns.find((column) => column.key === sort.replace(/^-/, ""));
    if (sorted) sortBy(sorted, sort.startsWith("-") ? -1 : 1, found);
    else found.sort((a, b) => b.fit - a.fit);
    return found.map(({ row }) => row);
  };
}

function saveCsv(name, columns, rows) {
  const formula = new RegExp(report.formula);
  const field = (values, isNumber) => {
    const text = values.join("; ");
    return isNumber ? text : `"${formula.test(text) ? "'" : ""}${text.replaceAll('"', '""')}"`;
  };
  const lines = [
    columns.map((column) => field([column.saved ?? column.head])),
    ...rows.map((row) => columns.map((column) => field(valuesOf(column, row), isNumeric(column)))),
  ];
  // The byte order mark tells Excel that it is UTF-8.
  const file = new Blob(["\ufeff", ...lines.map((fields) => `${fields.join(",")}\r\n`)], { type: "text/csv" });
  const href = URL.createObjectURL(file);
  el("a", { href, download: `${name}.csv` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

function filterControl(column, rows, state, change) {
  const typed = (name, attributes) =>
    el("input", { name, value: state.get(name), oninput: (event) => change(name, event.target.value, true), ...attributes });
  if (isNumeric(column)) {
    const unit = column.kind === "share" ? " (%)" : "";
    const ends = ["from", "below"].map((end) =>
      typed(`${column.key}.${end}`, { type: "number", step: "any", placeholder: end, "aria-label": `${column.head} ${end}` }),
    );
    return el("div", { role: "group" }, el("span", {}, (column.saved ?? column.head) + unit), el("span", { class: "ends" }, ends));
  }
  const counts = new Map(state.get(column.key) ? [[state.get(column.key), 0]] : []);
  for (const row of column.kind === "choice" ? rows : []) {
    for (const value of new Set(valuesOf(column, row).map(String))) counts.set(value, (counts.get(value) ?? 0) + 1);
  }
  if (column.kind !== "choice" || counts.size > MOST_CHOICES) {
    return el("label", {}, column.head, typed(column.key, { placeholder: column.kind ? "is exactly" : "contains" }));
  }
  const options = [...counts.keys()].sort(alphabetical).map((value) => {
    const text = `${value.length > 60 ? `${value.slice(0, 60)}…` : value} (${whole(counts.get(value))})`;
    return el("option", { value, selected: value === state.get(column.key) }, text);
  });
  const onchange = (event) => change(column.key, event.target.value);
  return el("label", {}, column.head, el("select", { name: column.key, onchange }, el("option", { value: "" }, "any"), options));
}

function cellOf(column, row) {
  const plain = { number: whole, share: percent }[column.kind] ?? ((value) => present([value]).join(", "));
  const look = { class: isNumeric(column) ? "n" : column.class, "data-head": column.head };
  return el("td", look, column.cell ? column.cell(row) : plain(valueOf(column, row)));
}

const scrolling = (name, ...children) =>
  el("div", { class: "scrolling", role: "region", tabindex: 0, "aria-label": name }, children);

// A table of a few rows, with no controls.
function plainTable(name, rows, columns) {
  const heads = columns.map((column) => el("th", { scope: "col", class: isNumeric(column) && "n" }, column.head));
  const body = rows.map((row) => el("tr", {}, columns.map((column) => cellOf(column, row))));
  return scrolling(name, el("table", {}, el("thead", {}, el("tr", {}, heads)), el("tbody", {}, body)));
}

// Says so if the file lacks some rows of a list.
function leftOut(name) {
  const [n, query] = report.leftOut[name] ?? [];
  const said = `This file holds the first ${whole(report[name].length)} rows of ${name}, and leaves out ${whole(n)}.`;
  return n && el("div", { class: "left-out" }, el("p", {}, said, " This query gives them:"), el("pre", {}, query));
}

// A long list is indexed once, however often its page is opened.
const finders = new WeakMap();

function list(name, rows, columns, state) {
  columns = present(columns);
  if (!finders.has(rows)) finders.set(rows, rowFinder(rows, columns));
  const shownColumns = columns.filter((column) => !column.hidden);
  const [body, count] = [el("tbody", {}), el("span", { class: "found", role: "status" })];
  let [found, lastPage, typing] = [];

  // Back undoes a step. All the letters typed into one box are one step.
  function change(key, value, isTyped) {
    if (value) state.set(key, value);
    else state.delete(key);
    if (key !== "page") state.delete("page");
    history[isTyped && typing === key ? "replaceState" : "pushState"](null, "", address(currentPage(), state));
    typing = isTyped && key;
    refresh(key === "page");
  }

  const page = () => Math.min(Math.max(parseInt(state.get("page")) || 1, 1), lastPage);
  const turn = (text, to) => el("button", { type: "button", onclick: () => to() !== page() && change("page", to()) }, text);
  const back = [turn("First", () => 1), turn("Previous", () => Math.max(page() - 1, 1))];
  const on = [turn("Next", () => Math.min(page() + 1, lastPage)), turn("Last", () => lastPage)];
  const place = el("span", { class: "place" });
  const size = () => PAGE_SIZES.find((n) => n === Number(state.get("rows"))) ?? PAGE_SIZES[0];
  const sizes = PAGE_SIZES.map((n) => el("option", { value: n, selected: n === size() }, `${whole(n)} a page`));
  const sizer = el("select", { "aria-label": "Rows a page", onchange: (event) => change("rows", event.target.value) }, sizes);
  const pager = el("nav", { class: "pager", "aria-label": "Pages" }, back, place, on, sizer);

  const heads = shownColumns.map(({ key, head, kind }) => {
    const onclick = () => change("sort", state.get("sort") === key ? `-${key}` : state.get("sort") === `-${key}` ? "" : key);
    return el("th", { scope: "col", class: isNumeric({ kind }) && "n" }, el("button", { type: "button", onclick }, head));
  });
  const names = ["q", ...columns.flatMap(({ key }) => [key, `${key}.from`, `${key}.below`])];
  const clear = el("a", { class: "clear-all" }, "Clear");
  const printed = el("p", { class: "print-only" });

  function refresh(isSameRows) {
    if (!isSameRows) found = finders.get(rows)(state);
    lastPage = Math.max(Math.ceil(found.length / size()), 1);
    const shown = found.slice((page() - 1) * size(), page() * size());
    body.replaceChildren(...shown.map((row) => el("tr", {}, shownColumns.map((column) => cellOf(column, row)))));
    count.textContent = `${found.length < rows.length ? `${whole(found.length)} of ` : ""}${counted(rows.length, "row")}`;
    place.textContent = `Page ${whole(page())} of ${whole(lastPage)}`;
    pager.hidden = found.length <= PAGE_SIZES[0];
    back.forEach((button) => button.setAttribute("aria-disabled", page() === 1));
    on.forEach((button) => button.setAttribute("aria-disabled", page() === lastPage));
    shownColumns.forEach(({ key }, at) => {
      const order = { [key]: "ascending", [`-${key}`]: "descending" }[state.get("sort")];
      heads[at].setAttribute("aria-sort", order ?? "none");
    });
    const active = [...state].filter(([key]) => names.includes(key));
    clear.href = address(currentPage(), [...state].filter(([key]) => !names.includes(key) && key !== "page"));
    clear.hidden = !active.length;
    printed.textContent = [place.textContent, ...active.map((pair) => pair.join(": "))].join(" · ");
  }

  refresh();
  const filters = el("div", { class: "filters" });
  const addControls = once(() => filled(filters, {}, columns.map((column) => filterControl(column, rows, state, change))));
  const isFiltered = columns.some((column) => filterOf(column, state));
  if (isFiltered) addControls();
  const search = { type: "search", name: "q", value: state.get("q"), placeholder: "Search", "aria-label": `Search the ${name}` };
  return el(
    "div",
    { class: "list" },
    el(
      "div",
      { class: "tools" },
      el("input", { ...search, oninput: (event) => change("q", event.target.value, true) }),
      count,
      clear,
      el("button", { type: "button", class: "save", onclick: () => saveCsv(name, columns, found) }, "Save as CSV"),
    ),
    el("details", { open: isFiltered, ontoggle: addControls }, el("summary", {}, "Filters"), filters),
    printed,
    scrolling(name, el("table", {}, el("thead", {}, el("tr", {}, heads)), body)),
    pager,
  );
}

// The page of one of the report's lists. `above` is what stands between the title and the list.
const listPage = (name, title, columns, state, ...above) => [el("h1", {}, title), above, leftOut(name), list(name, report[name], columns, state)];
