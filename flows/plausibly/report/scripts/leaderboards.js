// The leaderboards, the win chances and the effects.
"use strict";

const POINTS_A_LOG_ODDS = 400 / Math.LN10;
// Whom an effect favours, where it is positive and where it is negative, for the names that the manual suggests.
const FAVOURED = new Map([
  ["position", ["the first answer", "the second answer"]],
  ["length", ["the longer answer", "the shorter answer"]],
]);

function effectSentence({ effect, coefficient, low, high }) {
  const name = el("b", {}, effect);
  if (coefficient === null) return [name, " can't be told from the strengths or from another effect."];
  const side = (FAVOURED.get(effect) ?? ["the first side", "the second side"])[Number(coefficient < 0)];
  const [size, ...ends] = [coefficient, low, high].map((value) => (coefficient < 0 ? -1 : 1) * POINTS_A_LOG_ODDS * value);
  const amount = [`by ${counted(Math.round(size), "point")} `, quiet(`(90% interval ${ends.sort((a, b) => a - b).map(whole).join(" to ")})`), "."];
  return [name, low > 0 || high < 0 ? ` favours ${side} ` : ` has no clear effect. It may favour ${side} `, amount];
}

const effectList = () => [
  el("ul", { class: "effects", "aria-label": "Effects" }, report.effects.map((row) => el("li", {}, effectSentence(row)))),
  note("Each effect is for a match in which its column is 1. The ratings are with every effect taken out."),
];

// The flagged judges, and who favours which label.
function judgesNote() {
  const flagged = report.readers.filter((row) => row.source === "matches" && row.flag !== null);
  const kind = ([flag, rows]) => {
    const favourites = distinct(present(rows.map((row) => row.favourite)));
    const whom = favourites.length > 3 ? counted(favourites.length, "label") : favourites.join(" or ");
    return link("readers", { source: "matches", flag }, flag, whom && ` to ${whom}`, ` (${whole(rows.length)})`);
  };
  return flagged.length > 0 && el("p", { class: "judges" }, "Flagged judges: ", joined([...Map.groupBy(flagged, (row) => row.flag)].map(kind), ", "), ".");
}

function winGrid(board, labels) {
  const pairOf = lookup(report.rivalries, "board", "label", "rival");
  const cell = (label, rival) => {
    const share = pairOf(board, label, rival)?.p_win ?? null;
    return share === null ? null : { share, text: chance(share), href: address("rivalries", { board, label, rival }) };
  };
  return [
    el("h2", {}, "Win chances"),
    note("The chance that a label wins its next match against a rival. What two opposite squares leave over is the chance of a tie."),
    matrix({ rowHead: "the label", columnHead: "its rival", labels, cell, choice: "the best" }),
  ];
}

// Returns the board that the address names, and the links to the others.
function chooseBoard(state, rows) {
  const boards = distinct(["all", ...distinct(rows.map((row) => row.board)).sort(alphabetical)]);
  const asked = state.get("board") ?? "all";
  const board = boards.includes(asked) ? asked : "all";
  const links = boards.length > 1 && choices("Board", boards.map((name) => [name, { board: name }, name === board]));
  return [board, [links, asked !== board && notice(`There is no board "${asked}" here, so this is the board of all matches.`)]];
}

pages.leaderboard = (state) => {
  const [board, boardLinks] = chooseBoard(state, report.ratings);
  const rows = report.ratings.filter((row) => row.board === board);
  const isSplit = rows.some((row) => row.linked_group > 1);
  const ranks = (row) => distinct([row.best_rank, row.worst_rank]).join(" to ");
  const columns = [
    { key: "group_rank", head: isSplit ? "Rank in its group" : "Rank", kind: "number" },
    { key: "label", head: "Label", class: "name", cell: ({ label }) => link("rivalries", { board, label }, label) },
    isSplit && { key: "linked_group", head: "Group", kind: "choice" },
    intervalColumns({ key: "rating", head: "Rating", format: whole, scale: scaleOver(rows) }),
    { key: "best_rank", head: "Could rank", saved: "Best rank", kind: "number", cell: ranks },
    { key: "worst_rank", head: "Worst rank", kind: "number", hidden: true },
    !isSplit && chanceColumn("p_best", "Chance that it is best"),
    rivalColumns("Chance that it is stronger"),
    { key: "n_matches", head: "Matches", kind: "number" },
    rows.some((row) => row.old_rank !== null) && { key: "old_rank", head: `Rank in run ${report.since}`, kind: "number" },
  ];
  return [
    el("h1", {}, "Leaderboard"),
    note("A lead of 400 points is ten times the strength. To compare two labels, go by the chance that one is stronger, which may be high though their intervals overlap. A label's name leads to all its rivals."),
    report.history.length > 0 && note("These are the ratings at the time of the last match. ", link("history", { board }, "See them over time"), "."),
    report.effects.length > 0 && effectList(),
    judgesNote(),
    boardLinks,
    isSplit && board !== "all" && notice("No chain of matches links these groups, so ranks mean something only within one."),
    rows.some((row) => !row.converged) && notice("This board did not converge, so its numbers are rough."),
    leftOut("ratings"),
    list("leaderboard", rows, columns, state, { Board: board }),
    winGrid(board, rows.map((row) => row.label)),
  ];
};

pages.rivalries = (state) => {
  const chances = { p_win: "Wins", p_tie: "Ties", p_loss: "Loses", p_better: "Chance that the label is stronger" };
  const columns = [
    Object.entries({ label: "Label", rival: "Rival", board: "Board" }).map(([key, head]) => ({ key, head, kind: "choice" })),
    Object.entries(chances).map(([key, head]) => chanceColumn(key, head)),
  ];
  const about = note("Wins, ties and losses are the label's chances in its next match against the rival.");
  return listPage("rivalries", "Win chances", columns, state, about);
};
