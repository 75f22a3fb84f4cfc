// The case browser. Users' text only ever becomes text nodes.
"use strict";

if (data.cases.length) {
  const LISTED = 100;
  const [search, found, list, panel] = ["search", "found", "list", "case"].map((id) =>
    document.getElementById(id),
  );

  const make = (tag, className, ...children) => {
    const element = Object.assign(document.createElement(tag), { className });
    element.append(...children.filter(Boolean));
    return element;
  };
  const counted = (n, noun) => `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;
  const percent = (share) =>
    share < 0.005 ? "<1%" : share >= 0.995 ? ">99%" : `${Math.round(100 * share)}%`;
  const more = (n, noun) => n > 0 && make("p", "quiet", `and ${counted(n, `more ${noun}`)}`);
  const dot = (it) => make("i", `dot ${it.standing.replace(" ", "-")}`);
  const fold = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();

  const ranking = ([reader, weight, nLabels, places]) => {
    const name = reader === null ? "Anonymous" : reader.replace(/^(?=\d+$)/, "Reader ");
    const who = weight > 1 ? `${name} × ${weight.toLocaleString("en")}` : name;
    const parts = places.flatMap(([label, place], at) => [
      at > 0 && make("b", "quiet", place === places[at - 1][1] ? " = " : " > "),
      make("bdi", "", label),
    ]);
    return make("div", "ranking", make("span", "quiet", who), ...parts, more(nLabels - places.length, "label"));
  };

  const share = ([label, plausibility, q05, q95, top]) => {
    const [interval, mean] = [make("i", "interval"), make("i", "mean")];
    Object.assign(interval.style, { left: `${100 * q05}%`, right: `${100 * (1 - q95)}%` });
    mean.style.left = `${100 * plausibility}%`;
    const figures = make(
      "span",
      "n",
      make("b", "", percent(plausibility)),
      make("span", "quiet", ` (${percent(q05)} to ${percent(q95)})`),
    );
    const row = make("div", "share", make("span", "", label), figures, make("div", "track", interval, mean));
    row.title = `Chance of being the top label: ${percent(top)}`;
    return row;
  };

  const show = (it) => {
    const weightShown = it.rankings.reduce((sum, [, weight]) => sum + weight, 0);
    const readers = make(
      "div",
      "",
      make("h4", "", "The readers ranked (= is a tie)"),
      ...it.rankings.map(ranking),
      more(it.n_rankings - weightShown, "ranking"),
    );
    const shares = make(
      "div",
      "",
      make("h4", "", "Plausibility, with its 90% interval"),
      ...it.labels.map(share),
      more(it.n_labels - it.labels.length, "label"),
      it.unlisted > 0 && make("p", "quiet", `Labels that no reader listed share ${percent(it.unlisted)}.`),
    );
    const notes = [
      it.reason ?? (it.converged ? "" : "Its sampling did not converge."),
      it.old_label && `In the last run it was "${it.old_label}".`,
    ];
    panel.replaceChildren(
      make("h3", "", `Case ${it.id}`),
      make("p", "", dot(it), make("b", "", it.label), it.tied ? `, tied at ${percent(it.certainty)} each` : `, ${percent(it.certainty)} certain`),
      make("p", "quiet", notes.filter(Boolean).join(" ")),
      make("div", "sides", readers, shares),
    );
    for (const button of list.children) button.ariaCurrent = button.value === it.id;
  };

  const entry = (it) => {
    const what = make("span", "what", make("b", "", it.id), make("span", "quiet", it.label));
    const button = make("button", "", dot(it), what, percent(it.certainty));
    return Object.assign(button, { value: it.id, onclick: () => show(it) });
  };

  const index = data.cases.map((it) =>
    fold([it.id, ...it.labels.map(([label]) => label), ...it.rankings.map(([who]) => who)].join("\n")),
  );

  const filter = () => {
    const wanted = search.value.trim();
    const words = fold(wanted).split(/\s+/);
    const matches = data.cases.filter((_, at) => words.every((word) => index[at].includes(word)));
    matches.sort((a, b) => (b.id === wanted) - (a.id === wanted));
    found.textContent = !matches.length
      ? "No case on this page matches."
      : counted(matches.length, "case") + (matches.length > LISTED ? `, the first ${LISTED} listed` : "");
    list.replaceChildren(...matches.slice(0, LISTED).map(entry));
    if (matches.length) show(matches[0]);
    else panel.replaceChildren();
  };

  const ids = new Set(data.cases.map((it) => it.id));
  for (const link of document.querySelectorAll("a[data-case]")) {
    if (!ids.has(link.dataset.case)) link.removeAttribute("href");
    else link.onclick = () => {
      search.value = link.dataset.case;
      filter();
    };
  }
  search.oninput = filter;
  filter();
}
