// Unpacks the data, and shows the page that the address names.
"use strict";

const TITLE = document.title;

// The overview's lines on checks that failed or were not made, as far as they bear on an entry's pages.
function verdictsOn(entry) {
  const bears = ({ dataset: { subjects } }) => !subjects || subjects.split(" ").some((subject) => entry.subjects.includes(subject));
  const lines = [...document.querySelectorAll("#trust li")].filter(bears).map((line) => line.cloneNode(true));
  return lines.length > 0 && el("ul", { class: `verdicts ${lines[0].className}`, "aria-label": "Checks that failed or were not made" }, lines);
}

function contentOf(name, entry) {
  const state = new URLSearchParams(location.hash.slice(name.length + 2));
  // The page of one thing says for itself why that is not there.
  const isEmpty = !report[entry.list].length && !state.has("id");
  const [heading, ...rest] = present(isEmpty ? emptyPage(entry) : pages[name](state));
  return present([heading, !isEmpty && verdictsOn(entry), rest]);
}

function show(event) {
  const [overview, view, menu] = ["overview", "view", "menu"].map((id) => document.getElementById(id));
  const entry = report.entries.find((entry) => entry.pages.includes(currentPage()));
  view.replaceChildren(...(entry ? contentOf(currentPage(), entry) : []));
  [overview.hidden, view.hidden] = [Boolean(entry), !entry];
  for (const item of menu.children) {
    const isCurrent = item.hash === `#${entry?.pages[0] ?? "overview"}`;
    item.setAttribute("aria-current", isCurrent ? "page" : "false");
    if (isCurrent) menu.scrollLeft = item.offsetLeft - (menu.clientWidth - item.offsetWidth) / 2;
  }
  const heading = (entry ? view : overview).querySelector("h1");
  document.title = entry ? `${heading.textContent} · ${TITLE}` : TITLE;
  heading.tabIndex = -1;
  if (event) returnToPlace(heading);
  document.body.dataset.shown = location.hash;
}

async function unpack(text) {
  const letters = atob(text);
  const bytes = new Uint8Array(letters.length).map((_, at) => letters.charCodeAt(at));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  const { lists, ...settings } = await new Response(stream).json();
  Object.assign(report, settings);
  for (const [name, columns] of Object.entries(lists)) {
    const keys = Object.keys(columns);
    report[name] = columns[keys[0]].map(() => ({}));
    for (const key of keys) report[name].forEach((row, at) => (row[key] = columns[key][at]));
  }
}

unpack(document.getElementById("data").textContent).then(() => {
  for (const figure of document.querySelectorAll("[data-spread]")) figure.append(...spread(figure.dataset.spread));
  addEventListener("click", (event) => {
    const opened = event.target.closest("a[href^='#']");
    if (opened) rememberPlace(opened);
  });
  addEventListener("hashchange", show);
  show();
});
