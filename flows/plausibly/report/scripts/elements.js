// Elements and addresses. Users' text only ever becomes a text node or an attribute's value.
"use strict";

// Filled in once the data is unpacked: its settings, and each list as an array of rows.
const report = {};
// Each page by its name, as a function from the address's parameters to its content.
const pages = {};

const present = (children) => children.flat(Infinity).filter((child) => child !== null && child !== undefined && child !== false);

function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name.slice(2), value);
    else if (value !== null && value !== undefined && value !== false) element.setAttribute(name, value);
  }
  for (const child of present(children)) element.append(child);
  return element;
}

const el = (tag, attributes, ...children) => filled(document.createElement(tag), attributes, children);
const quiet = (...children) => el("span", { class: "quiet" }, children);
const note = (...children) => el("p", { class: "note" }, children);
const notice = (...children) => el("div", { class: "notice" }, children);
const tag = (text, kind = "") => el("span", { class: `tag ${kind}` }, text);
// An id such as 17-05 stays on one line, unless it could not fit on one.
const unbroken = (id) => (id?.length <= 36 ? el("span", { class: "unbroken" }, id) : id);
// The report's own text, in which backticks stand around a command.
const withCode = (text) => text.split("`").map((part, at) => (at % 2 ? el("code", {}, joined(part.split(" ").map(unbroken), " ")) : part));
const distinct = (values) => [...new Set(values)];
const sum = (values) => values.reduce((total, value) => total + value, 0);
const alphabetical = new Intl.Collator("en", { numeric: true }).compare;
const joined = (parts, between) => parts.flatMap((part, at) => (at ? [between, part] : [part]));

function address(page, parameters = {}) {
  const query = new URLSearchParams(parameters).toString();
  return `#${page}${query && "?"}${query}`;
}

const link = (page, parameters, ...children) => el("a", { href: address(page, parameters) }, children);
// `kind` is case, document, reader or rating.
const linkTo = (kind, id) => link(kind === "rating" ? "rated" : kind, { id }, unbroken(id));
const currentPage = () => location.hash.slice(1).split("?")[0];

// Returns a function that works out its value on the first call only.
function once(make) {
  let value;
  return () => (value ??= make());
}

// Returns a function from an id to the rows of a list that have it.
function byId(list) {
  const groups = once(() => Map.groupBy(report[list], (row) => row.id));
  return (id) => groups().get(id) ?? [];
}

// Returns a function from the values of some columns to the row that has them, if any.
function lookup(rows, ...keys) {
  const found = new Map(rows.map((row) => [JSON.stringify(keys.map((key) => row[key])), row]));
  return (...values) => found.get(JSON.stringify(values));
}

function facts(pairs) {
  const given = pairs.filter((pair) => pair && present([pair[1]]).length);
  return el("dl", { class: "facts" }, given.map(([term, value]) => el("div", {}, el("dt", {}, term), el("dd", {}, value))));
}

// A dropdown that works as links do. Each option is its text, its address, and whether it is chosen.
function jumpMenu(name, options) {
  const onchange = (event) => {
    rememberPlace();
    location.hash = event.target.value;
  };
  return el("select", { "aria-label": name, onchange }, options.map(([text, value, selected]) => el("option", { value, selected }, text)));
}

// Links that choose among a page's views, or a dropdown if they are many. Each option is its text, its parameters, and whether it is chosen.
function choices(name, options) {
  const views = options.map(([text, parameters, isChosen]) => [text, address(currentPage(), parameters), isChosen]);
  if (views.length > 16) return el("label", { class: "choices" }, name, jumpMenu(name, views));
  return el("nav", { class: "choices", "aria-label": name }, views.map(([text, href, isChosen]) => el("a", { href, "aria-current": isChosen && "true" }, text)));
}
