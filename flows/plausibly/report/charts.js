// The spread of certainty and the models' accuracies, as SVG. Users' text only becomes text nodes.
"use strict";

const data = JSON.parse(document.getElementById("data").textContent);

{
  const LETTER = 7.5; // pixels, on average
  const percent = (share) => `${+(100 * share).toFixed(1)}%`;

  const shape = (tag, attributes, ...children) => {
    const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
    for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
    element.append(...children);
    return element;
  };
  const text = (x, y, kind, words) => shape("text", { x, y, class: kind }, words);
  const rule = (x1, y1, x2, y2) => shape("line", { x1, y1, x2, y2, class: "rule" });
  const tip = (words) => shape("title", {}, words);
  const scale = (low, high, from, to) => (value) => from + ((value - low) / (high - low)) * (to - from);

  // Round values from low to high, about n of them and at least `least` apart.
  const ticks = (low, high, n, least) => {
    const rough = Math.max((high - low) / n, least);
    const unit = 10 ** Math.floor(Math.log10(rough));
    const step = unit * [1, 2, 5, 10].find((times) => unit * times >= rough);
    const first = Math.ceil(low / step);
    return Array.from({ length: Math.floor(high / step) - first + 1 }, (_, at) => (first + at) * step);
  };

  const draw = (element, height, description, keys, marks) => {
    const legend = Object.assign(document.createElement("p"), { className: "legend" });
    for (const [kind, name] of keys) {
      legend.append(Object.assign(document.createElement("i"), { className: `dot ${kind}` }), name);
    }
    const size = { viewBox: `0 0 ${element.clientWidth} ${height}`, role: "img", "aria-label": description };
    element.replaceChildren(legend, shape("svg", size, ...marks));
  };

  const drawSpread = (element) => {
    const kind = element.dataset.spread;
    const bands = data.spread.filter((band) => band.kind === kind);
    const totals = Array(20).fill(0);
    const stacked = bands.map((it) => ({ ...it, below: (totals[it.band] += it.n) - it.n }));
    const most = Math.max(...totals);
    const [left, right, bottom] = [14 + LETTER * most.toLocaleString("en").length, element.clientWidth - 20, 186];
    const [x, y] = [scale(0, 1, left, right), scale(0, most, bottom, 8)];

    const bars = stacked.map(({ standing, band, n, below }) => {
      const [from, width] = [x(band / 20 + 0.0025), x(0.045) - left];
      const place = { x: from, width, y: y(below + n), height: y(0) - y(n) };
      const words = `${n.toLocaleString("en")} ${kind} from ${5 * band}% to ${5 * band + 5}%`;
      return shape("rect", { ...place, class: `bar ${standing.replace(" ", "-")}` }, tip(words));
    });
    const keys = [...new Set(bands.map(({ standing }) => standing))].map((standing) => [
      standing.replace(" ", "-"),
      standing === "read once" ? "one reader only" : standing,
    ]);
    draw(element, 210, `How many ${kind} have each certainty`, keys, [
      ...ticks(0, most, 4, 1).flatMap((n) => [
        rule(left, y(n), right, y(n)),
        text(left - 6, y(n), "ytick", n.toLocaleString("en")),
      ]),
      ...[0, 0.2, 0.4, 0.6, 0.8, 1].map((share) => text(x(share), bottom + 16, "xtick", percent(share))),
      ...bars,
    ]);
  };

  const drawModels = (element, k) => {
    const models = data.models.filter((model) => model.k === k);
    // Versions of a model often differ only at the end of their names.
    const half = element.clientWidth < 560 ? 7 : 20;
    const names = models.map(({ model: [...name] }) =>
      (name.length > 2 * half ? [...name.slice(0, half), "…", ...name.slice(-half)] : name).join(""),
    );
    const values = models.flatMap((it) => [it.low, it.high, it.naive_accuracy ?? it.accuracy]);
    const margin = 0.005 + (Math.max(...values) - Math.min(...values)) / 20;
    const [low, high] = [Math.max(Math.min(...values) - margin, 0), Math.min(Math.max(...values) + margin, 1)];
    const [left, right] = [20 + LETTER * Math.max(...names.map((name) => name.length)), element.clientWidth - 24];
    const [x, bottom] = [scale(low, high, left, right), 36 * models.length];

    const rows = models.flatMap((it, place) => {
      const y = 18 + 36 * place;
      const diamond = { d: `M${x(it.naive_accuracy)} ${y - 6} l6 6 -6 6 -6 -6z`, class: "naive" };
      return [
        rule(left, y, right, y),
        text(left - 12, y, "ytick", names[place]),
        shape("path", { d: `M${x(it.low)} ${y - 5} v10 m0 -5 H${x(it.high)} m0 -5 v10`, class: "whiskers" }),
        shape("circle", { cx: x(it.accuracy), cy: y, r: 5.5, class: "clear" }, tip(percent(it.accuracy))),
        ...(it.naive_accuracy === null ? [] : [shape("path", diamond, tip(percent(it.naive_accuracy)))]),
      ];
    });
    const keys = [["clear", "accuracy"], ["naive", "naive"]];
    draw(element, bottom + 24, `Each model's top-${k} accuracy`, keys, [
      ...ticks(low, high, (right - left) / 70, 0.001).flatMap((share) => [
        rule(x(share), 0, x(share), bottom),
        text(x(share), bottom + 16, "xtick", percent(share)),
      ]),
      ...rows,
    ]);
  };

  let k = 1;
  const drawAll = () => {
    document.querySelectorAll("[data-spread]").forEach(drawSpread);
    if (data.models.length) drawModels(document.getElementById("accuracies"), k);
    for (const rows of document.querySelectorAll("tbody[data-k]")) rows.hidden = rows.dataset.k != k;
    for (const button of document.querySelectorAll("button[data-k]")) {
      button.ariaPressed = button.dataset.k == k;
      button.onclick = () => {
        k = Number(button.dataset.k);
        drawAll();
      };
    }
  };
  addEventListener("resize", drawAll);
  drawAll();
}
