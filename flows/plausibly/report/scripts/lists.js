// A list that can be searched, filtered, sorted, paged and saved. Its whole state is in the address.
"use strict";

const PAGE_SIZES = [50, 200, 1000];

// Says so if the file lacks some rows of a list.
function leftOut(name) {
  const [n, query] = report.leftOut[name] ?? [];
  const said = `This file holds the first ${whole(report[name].length)} rows of ${name}, and leaves out ${whole(n)}.`;
  return n && notice(el("p", {}, said, " They are among the rows of this query:"), el("pre", {}, query));
}

// The buttons that turn a list's pages. `update` takes all its rows, and returns those of the page.
function pager(state, change) {
  let [page, last] = [1, 1];
  const size = () => PAGE_SIZES.find((n) => n === Number(state.get("rows"))) ?? PAGE_SIZES[0];
  const turn = (text, to) => el("button", { type: "button", onclick: () => to() !== page && change("page", to()) }, text);
  const back = [turn("First", () => 1), turn("Previous", () => Math.max(page - 1, 1))];
  const on = [turn("Next", () => Math.min(page + 1, last)), turn("Last", () => last)];
  const place = el("span", { class: "place" });
  const sizes = PAGE_SIZES.map((n) => el("option", { value: n, selected: n === size() }, `${whole(n)} a page`));
  const sizer = el("select", { "aria-label": "Rows a page", onchange: (event) => change("rows", event.target.value) }, sizes);
  const node = el("nav", { class: "pager", "aria-label": "Pages" }, back, place, on, sizer);

  function update(rows) {
    last = Math.max(Math.ceil(rows.length / size()), 1);
    page = Math.min(Math.max(parseInt(state.get("page")) || 1, 1), last);
    place.textContent = `Page ${whole(page)} of ${whole(last)}`;
    node.hidden = rows.length <= PAGE_SIZES[0];
    back.forEach((button) => button.setAttribute("aria-disabled", page === 1));
    on.forEach((button) => button.setAttribute("aria-disabled", page === last));
    return rows.slice((page - 1) * size(), page * size());
  }
  return { node, place, update };
}

// The row of headings, each of which sorts by its column: up, then down, then not at all.
function sortingHeads(state, change) {
  const node = el("tr", {});
  let drawn;

  function update(columns) {
    const names = JSON.stringify(columns.map((column) => column.head));
    if (names !== drawn) {
      const next = (key) => (state.get("sort") === key ? `-${key}` : state.get("sort") === `-${key}` ? "" : key);
      const button = ({ key, head }) => el("button", { type: "button", onclick: () => change("sort", next(key)) }, head);
      node.replaceChildren(...columns.map((column) => headOf(column, button(column))));
      drawn = names;
    }
    columns.forEach(({ key }, at) => {
      const order = { [key]: "ascending", [`-${key}`]: "descending" }[state.get("sort")];
      node.children[at].setAttribute("aria-sort", order ?? "none");
    });
  }
  return { node, update };
}

// `columns` may be a function, if they depend on the state. `scope` names what the whole list is of.
function list(name, rows, columns, state, scope = {}) {
  const columnsNow = () => present(typeof columns === "function" ? columns() : columns);
  const filters = filterPanel(rows, state, change);
  const [heads, pages, body] = [sortingHeads(state, change), pager(state, change), el("tbody", {})];
  const table = scrolling(name, el("table", {}, el("thead", {}, heads.node), body));
  const count = el("span", { class: "found", role: "status" });
  const clear = el("a", { class: "clear-all" }, "Clear");
  const printed = el("p", { class: "print-only" });
  const nothing = note("No row matches the search and the filters.");
  let [found, active, typing] = [];

  // Back undoes a step. All the letters typed into one box are one step.
  function change(key, value, isTyped) {
    const isSameStep = isTyped && typing === key;
    if (!isSameStep) rememberPlace();
    if (value) state.set(key, value);
    else state.delete(key);
    if (key !== "page") state.delete("page");
    history[isSameStep ? "replaceState" : "pushState"](null, "", address(currentPage(), state));
    typing = isTyped && key;
    if (key !== "page") find();
    draw();
    if (key === "page") {
      table.focus({ preventScroll: true });
      table.scrollIntoView();
    }
    rememberPlace();
  }

  function find() {
    const columns = columnsNow();
    const result = findRows(rows, columns, state);
    [found, active] = [result.found, activeFilters(columns, state)];
    filters.update({ columns, active, ...result });
    count.textContent = `${found.length < rows.length ? `${whole(found.length)} of ` : ""}${counted(rows.length, "row")}`;
    nothing.hidden = found.length > 0;
    clear.href = address(currentPage(), [...state].filter(([key]) => key !== "page" && !active.some((filter) => filter.key === key)));
    clear.hidden = !active.length;
  }

  function draw() {
    const shown = columnsNow().filter((column) => !column.hidden);
    heads.update(shown);
    body.replaceChildren(...pages.update(found).map((row) => rowOf(shown, row)));
    printed.textContent = [pages.place.textContent, describeFilters(active)].filter(Boolean).join(" · ");
  }

  find();
  draw();
  const oninput = (event) => change("q", event.target.value, true);
  const search = el("input", { type: "search", name: "q", value: state.get("q"), placeholder: "Search", "aria-label": `Search the ${name}`, oninput });
  const save = el("button", { type: "button", class: "save", onclick: () => saveCsv(name, scope, active, columnsNow(), found) }, "Save as CSV");
  return el("div", { class: "list" }, el("div", { class: "tools" }, search, count, clear, save), filters.node, printed, table, nothing, pages.node);
}

// The page of one of the report's lists. `above` is what stands between the title and the list.
const listPage = (name, title, columns, state, ...above) => [el("h1", {}, title), above, leftOut(name), list(name, report[name], columns, state)];
