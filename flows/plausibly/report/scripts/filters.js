// Which rows of a list an address asks for, and the controls that ask.
"use strict";

// A choice among more values than this is typed.
const MOST_CHOICES = 2000;
const ENDS = ["from", "below"];

// Returns the test that the address asks of a column's values, if any.
function filterOf(column, state) {
  if (isNumeric(column)) {
    const unit = column.kind === "share" ? 100 : 1;
    const [from, below] = ENDS.map((end) => Number((parseFloat(state.get(`${column.key}.${end}`)) / unit).toPrecision(15)));
    if (Number.isNaN(from) && Number.isNaN(below)) return null;
    return (values) => values.some((value) => !(value < from) && !(value >= below));
  }
  const wanted = state.get(column.key);
  if (!wanted) return null;
  if (column.kind === "choice") return (values) => values.some((value) => String(value) === wanted);
  const matches = matcher(wanted);
  return (values) => values.some((value) => matches(searchable(String(value), [])));
}

// Each search and filter that the address asks for, as its key there, its name and its value.
function activeFilters(columns, state) {
  const keysOf = (column) => (isNumeric(column) ? ENDS.map((end) => [`${column.key}.${end}`, `${nameOf(column)} ${end}`]) : [[column.key, nameOf(column)]]);
  const all = [["q", "Search"], ...columns.flatMap(keysOf)];
  return all.filter(([key]) => state.get(key)).map(([key, name]) => ({ key, name, value: state.get(key) }));
}

const describeFilters = (filters) => filters.map(({ name, value }) => `${name}: ${value}`).join(" · ");

// Sorts the items by their rows' values in a column. Those with no value come last either way.
function sortBy(column, sign, items) {
  const keyOf = (values) => (isNumeric(column) ? values[0] : values.join(" ") || undefined);
  const compare = isNumeric(column) ? (a, b) => a - b : alphabetical;
  for (const item of items) item.key = keyOf(valuesOf(column, item.row));
  items.sort(({ key: a }, { key: b }) => (a === undefined || b === undefined ? (a === undefined) - (b === undefined) : sign * compare(a, b)));
}

// A long list is indexed once, however often its page is opened.
const indexes = new WeakMap();

// A row is found by the texts that it holds, and by the words that its cells show beside them.
function indexOf(rows, columns) {
  const texts = columns.filter((column) => !isNumeric(column));
  const idColumn = columns.find((column) => column.key === "id") ?? texts[0];
  const worded = columns.filter((column) => column.cell && !column.hidden && column.class !== "drawn" && column.key !== "id");
  const wordsOf = (column, row) => present([column.cell(row)]).map((part) => String(part.textContent ?? part).replace(/[\d.,%<>]+/g, " "));
  const entryOf = (row) =>
    searchable(valuesOf(idColumn, row).join(" "), [...texts.flatMap((column) => valuesOf(column, row)), ...worded.flatMap((column) => wordsOf(column, row))]);
  if (!indexes.has(rows)) indexes.set(rows, rows.map(entryOf));
  return indexes.get(rows);
}

// Returns the rows that the address asks for, in order, and for each column those that only its own filter hides.
function findRows(rows, columns, state) {
  const [query, sort] = [state.get("q")?.trim(), state.get("sort") ?? ""];
  const fits = query ? indexOf(rows, columns).map(matcher(query)) : rows.map(() => 1);
  const filters = columns.map((column) => [column, filterOf(column, state)]).filter(([, passes]) => passes);
  const [items, hiddenBy] = [[], new Map(columns.map((column) => [column.key, []]))];
  rows.forEach((row, at) => {
    if (!fits[at]) return;
    const failed = filters.filter(([column, passes]) => !passes(valuesOf(column, row)));
    if (!failed.length) items.push({ row, fit: fits[at] });
    if (failed.length === 1) hiddenBy.get(failed[0][0].key).push(row);
  });
  const sorted = columns.find((column) => column.key === sort.replace(/^-/, ""));
  if (sorted) sortBy(sorted, sort.startsWith("-") ? -1 : 1, items);
  else items.sort((a, b) => b.fit - a.fit);
  return { found: items.map(({ row }) => row), hiddenBy };
}

function countValues(column, rows) {
  const counts = new Map();
  for (const row of rows) {
    for (const value of new Set(valuesOf(column, row).map(String))) counts.set(value, (counts.get(value) ?? 0) + 1);
  }
  return counts;
}

// Returns a column's control. A dropdown also has `recount`, which takes the rows that the other filters leave.
function filterControl(column, rows, state, change) {
  const typed = (name, attributes) =>
    el("input", { name, value: state.get(name), oninput: (event) => change(name, event.target.value, true), ...attributes });
  if (isNumeric(column)) {
    const ends = ENDS.map((end) => typed(`${column.key}.${end}`, { type: "number", step: "any", placeholder: end, "aria-label": `${nameOf(column)} ${end}` }));
    const name = nameOf(column) + (column.kind === "share" ? " (%)" : "");
    return { node: el("div", { role: "group" }, el("span", {}, name), el("span", { class: "ends" }, ends)) };
  }
  if (column.kind !== "choice" || countValues(column, rows).size > MOST_CHOICES) {
    return { node: el("label", {}, nameOf(column), typed(column.key, { placeholder: column.kind ? "is exactly" : "contains" })) };
  }
  const select = el("select", { name: column.key, onchange: (event) => change(column.key, event.target.value) });
  function recount(left) {
    const [counts, chosen] = [countValues(column, left), state.get(column.key)];
    const options = distinct([...counts.keys(), ...(chosen ? [chosen] : [])]).sort(alphabetical).map((value) => {
      const text = `${value.length > 60 ? `${value.slice(0, 60)}…` : value} (${whole(counts.get(value) ?? 0)})`;
      return el("option", { value, selected: value === chosen }, text);
    });
    select.replaceChildren(el("option", { value: "" }, "any"), ...options);
  }
  return { node: el("label", {}, nameOf(column), select), recount };
}

// The panel of a list's filters. Its controls are made, and kept in step with the list, only while it is open.
function filterPanel(rows, state, change) {
  const [grid, asked, controls] = [el("div", { class: "filters" }), quiet(), new Map()];
  const node = el("details", { open: Boolean(history.state?.areFiltersOpen), ontoggle: () => draw() }, el("summary", {}, "Filters ", asked), grid);
  let shown;

  function draw() {
    if (!node.open) return;
    const nodes = shown.columns.map((column) => {
      const id = `${column.key} ${column.head}`;
      if (!controls.has(id)) controls.set(id, filterControl(column, rows, state, change));
      controls.get(id).recount?.(shown.found.concat(shown.hiddenBy.get(column.key)));
      return controls.get(id).node;
    });
    // A control that stays is not moved, so that it keeps the keyboard.
    for (const child of [...grid.children]) if (!nodes.includes(child)) child.remove();
    nodes.forEach((control, at) => grid.children[at] === control || grid.insertBefore(control, grid.children[at] ?? null));
  }

  function update(latest) {
    shown = latest;
    asked.textContent = describeFilters(shown.active.filter(({ key }) => key !== "q"));
    draw();
  }
  return { node, update };
}
