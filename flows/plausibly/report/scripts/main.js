// Unpacks the data, and shows the page that the address names.
"use strict";

// The entry of the menu that a page is under, if it has none of its own.
const PARENTS = { case: "cases", document: "documents", reader: "readers", guesses: "models", rivalries: "leaderboard", contrasts: "estimates" };
const TITLE = document.title;

const currentPage = () => location.hash.slice(1).split("?")[0];

function show(event) {
  const [overview, view] = ["overview", "view"].map((id) => document.getElementById(id));
  const name = Object.hasOwn(pages, currentPage()) ? currentPage() : "";
  const state = new URLSearchParams(location.hash.slice(name.length + 2));
  view.replaceChildren(...present(name ? pages[name](state) : []));
  [overview.hidden, view.hidden] = [Boolean(name), !name];
  for (const entry of document.querySelectorAll("#menu a")) {
    const isCurrent = entry.hash === `#${PARENTS[name] ?? (name || "overview")}`;
    entry.setAttribute("aria-current", isCurrent ? "page" : "false");
  }
  const heading = (name ? view : overview).querySelector("h1");
  document.title = name ? `${heading.textContent} · ${TITLE}` : TITLE;
  heading.tabIndex = -1;
  if (event) {
    heading.focus({ preventScroll: true });
    scrollTo(0, history.state?.top ?? 0);
  }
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
  // Back returns to the row that was opened.
  addEventListener("click", (event) => event.target.closest("a[href^='#']") && history.replaceState({ top: scrollY }, ""));
  addEventListener("hashchange", show);
  show();
});
