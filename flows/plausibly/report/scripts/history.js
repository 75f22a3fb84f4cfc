// A leaderboard over time.
"use strict";

// So many labels are drawn at first, and at most.
const [FIRST_DRAWN, MOST_DRAWN] = [4, 6];

const periodsOf = ({ label, periods, ratings, lows, highs }) => periods.map((period, at) => ({ label, period, rating: ratings[at], low: lows[at], high: highs[at] }));

// The labels that are drawn, each with a link that takes it away, and a dropdown that adds another.
function legend(board, drawn, others) {
  const showing = (labels) => address("history", [["board", board], ...labels.map((label) => ["show", label])]);
  const key = (label, at) => {
    const remove = { href: showing(drawn.filter((other) => other !== label)), "aria-label": `Take away ${label}` };
    return el("li", { class: `series-${at}` }, label, drawn.length > 1 && el("a", remove, "×"));
  };
  const options = others.sort(alphabetical).map((label) => [label, showing([...drawn, label].slice(-MOST_DRAWN))]);
  return el("ul", { class: "legend" }, drawn.map(key), others.length > 0 && el("li", {}, jumpMenu("Add a label", [["Add a label", ""], ...options])));
}

pages.history = (state) => {
  const [board, boardLinks] = chooseBoard(state, report.history);
  const held = new Map(report.history.filter((row) => row.board === board).map((row) => [row.label, row]));
  const asked = distinct(state.getAll("show")).filter((label) => held.has(label));
  const drawn = asked.length ? asked.slice(0, MOST_DRAWN) : [...held.keys()].slice(0, FIRST_DRAWN);
  const lines = drawn.map((label) => periodsOf(held.get(label)));
  const rows = lines.flat().sort((a, b) => alphabetical(b.period, a.period) || b.rating - a.rating);
  const columns = [
    { key: "period", head: "Period from", kind: "choice", class: "short" },
    { key: "label", head: "Label", kind: "choice", class: "name" },
    intervalColumns({ key: "rating", head: "Rating", format: whole, scale: scaleOver(rows) }),
  ];
  return [
    el("h1", {}, "The leaderboard over time"),
    note(
      "Each line is a label's rating, and its band a 90% interval. A past rating is judged from all the matches, later ones too, ",
      "so it is not what the leaderboard said on that day. The lines are flat if the run found no drift.",
    ),
    boardLinks,
    legend(board, drawn, [...held.keys()].filter((label) => !drawn.includes(label))),
    timeline(`The ratings of ${drawn.join(", ")} over time. The list below has their numbers.`, lines),
    leftOut("history"),
    list("history", rows, columns, state, { Board: board }),
  ];
};
