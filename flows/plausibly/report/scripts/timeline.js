// Lines with bands over time. Only they are SVG, which stretches, so that the text around them keeps its size.
"use strict";

const svg = (tag, attributes, ...children) => filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

// Round numbers between two ends, about five of them.
function roundTicks(low, high) {
  const power = 10 ** Math.floor(Math.log10(Math.max(high - low, 5) / 5));
  const step = [1, 2, 5, 10].map((times) => times * power).find((step) => (high - low) / step <= 6);
  const first = Math.ceil(low / step);
  return Array.from({ length: Math.floor(high / step) - first + 1 }, (_, at) => (first + at) * step);
}

// The first days of some years between two dates, or over a short span some of the dates themselves.
function dateTicks(dates) {
  const [first, last] = [dates[0], dates.at(-1)].map((date) => parseInt(date));
  const years = roundTicks(first, last).map((year) => [`${year}-01-01`, String(year)]).filter(([date]) => date >= dates[0]);
  return years.length >= 3 ? years : distinct([dates[0], dates[dates.length >> 1], dates.at(-1)]).map((date) => [date, date]);
}

// Each of `lines` is its rows in order, with a `period`, a `rating`, a `low` and a `high`. Its place sets its colour.
function timeline(name, lines) {
  const dates = distinct(lines.flat().map((row) => row.period)).sort();
  const [across, up] = [scaleFor(dates.map(Date.parse)), scaleOver(lines.flat())];
  const x = (date) => across(Date.parse(date));
  const pointsOf = (rows, key) => rows.map((row) => `${x(row.period)},${100 - up(row[key])}`);
  const band = (rows, at) => svg("polygon", { class: `series-${at}`, points: [...pointsOf(rows, "high"), ...pointsOf(rows, "low").reverse()].join(" ") });
  const line = (rows, at) => svg("polyline", { class: `series-${at}`, points: pointsOf(rows, "rating").join(" ") });
  // A label with one period has no line, and shows only as this dot.
  const end = (rows, at) => el("i", { class: `end series-${at}`, style: `left:${x(rows.at(-1).period)}%;bottom:${up(rows.at(-1).rating)}%` });
  // A tick marks the date, as the text at either end moves inward to stay in view.
  const tick = ([date, text]) => el("span", { class: "date", style: `left:${x(date)}%` }, el("span", { style: `translate:-${x(date) < 10 ? 0 : x(date) > 90 ? 100 : 50}%` }, text));
  const levels = roundTicks(Math.min(...lines.flat().map((row) => row.low)), Math.max(...lines.flat().map((row) => row.high)));
  return el(
    "div",
    { class: "timeline", role: "img", "aria-label": name },
    levels.map((level) => el("span", { class: "level", style: `bottom:${up(level)}%` }, whole(level))),
    dateTicks(dates).map(tick),
    svg("svg", { viewBox: "0 0 100 100", preserveAspectRatio: "none" }, lines.map(band), lines.map(line)),
    lines.map(end),
  );
}
