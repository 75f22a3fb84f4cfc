// Elements, addresses and numbers. Users' text only ever becomes a text node or an attribute's value.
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
const joined = (parts, between) => parts.flatMap((part, at) => (at ? [between, part] : [part]));

function address(page, parameters = {}) {
  const query = new URLSearchParams(parameters).toString();
  return `#${page}${query && "?"}${query}`;
}

const link = (page, parameters, ...children) => el("a", { href: address(page, parameters) }, children);
// `kind` is case, document or reader.
const linkTo = (kind, id) => link(kind === "rating" ? "scores" : kind, { id }, id);

const formatter = (options) => {
  const { format } = new Intl.NumberFormat("en", { signDisplay: "negative", ...options });
  return (value) => (value === null || value === undefined ? "–" : format(value));
};
const decimals = (n, style) => formatter({ style, minimumFractionDigits: n, maximumFractionDigits: n });
const whole = decimals(0);
const percent = decimals(1, "percent");
const wholePercent = decimals(0, "percent");
const counted = (n, noun, plural = `${noun}s`) => `${whole(n)} ${n === 1 ? noun : plural}`;

// A doubt is never rounded away.
const chance = (value) => (value === null ? "–" : value < 0.005 ? "<1%" : value >= 0.995 ? ">99%" : wholePercent(value));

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

function facts(pairs) {
  const given = pairs.filter((pair) => pair && present([pair[1]]).length);
  return el("dl", { class: "facts" }, given.map(([term, value]) => el("div", {}, el("dt", {}, term), el("dd", {}, value))));
}

// What a page says of a case, document or reader that this file doesn't hold.
function absent(kind, id, view, column) {
  const query = `select * from ${report.schema}${view} where ${column} = '${id.replaceAll("'", "''")}'`;
  return [
    el("h1", {}, `No ${kind} ${id} here`),
    note(`This file does not hold that ${kind}. If the warehouse has it, this query gives it:`),
    el("pre", {}, query),
    el("p", {}, link(`${kind}s`, { q: id }, `Search the ${kind}s`)),
  ];
}
