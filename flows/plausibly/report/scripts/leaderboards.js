// The leaderboards, the win chances and the effects.
"use strict";

function effectTable() {
  const scale = scaleFor([0, ...report.effects.flatMap((row) => [row.low, row.high])]);
  const format = (value) => (value === null ? "can't be measured" : decimals(2)(value));
  const estimate = intervalColumns({ key: "coefficient", head: "Log odds", kind: "number", format, scale, reference: 0 });
  return [
    el("h2", {}, "Effects"),
    note("What one unit of each adds to the log odds that the first label of a match wins. The ratings are with every effect at zero, which is the line."),
    plainTable("Effects", report.effects, [{ key: "effect", head: "Effect", class: "name" }, ...estimate.slice(0, 2)]),
  ];
}

function winGrid(board, labels) {
  const pairs = new Map(report.rivalries.filter((row) => row.board === board).map((row) => [JSON.stringify([row.label, row.rival]), row]));
  const cell = (label, rival) => {
    const share = pairs.get(JSON.stringify([label, rival]))?.p_win ?? null;
    return share === null ? null : { share, text: chance(share), href: address("rivalries", { board, label, rival }) };
  };
  return [
    el("h2", {}, "Win chances"),
    note("The chance that a label wins its next match against a rival. What two opposite squares leave over is the chance of a tie."),
    matrix({ rowHead: "the label", columnHead: "its rival", rows: labels, cell }),
  ];
}

pages.leaderboard = (state) => {
  const boards = distinct(["all", ...report.ratings.map((row) => row.board).sort(alphabetical)]);
  const board = boards.includes(state.get("board")) ? state.get("board") : "all";
  const rows = report.ratings.filter((row) => row.board === board);
  const isSplit = rows.some((row) => row.linked_group > 1);
  const scale = scaleFor(rows.flatMap((row) => [row.low, row.high]));
  const ranks = (row) => distinct([row.best_rank, row.worst_rank]).join(" to ");
  const columns = [
    { key: "group_rank", head: isSplit ? "Rank in its group" : "Rank", kind: "number" },
    { key: "label", head: "Label", class: "name", cell: ({ label }) => link("rivalries", { board, label }, label) },
    isSplit && { key: "linked_group", head: "Group", kind: "choice" },
    intervalColumns({ key: "rating", head: "Rating", kind: "number", format: whole, scale }),
    { key: "best_rank", head: "Could rank", saved: "Best rank", kind: "number", cell: ranks },
    { key: "worst_rank", head: "Worst rank", kind: "number", hidden: true },
    !isSplit && { key: "p_best", head: "Chance that it is best", kind: "share", cell: (row) => chance(row.p_best) },
    { key: "n_matches", head: "Matches", kind: "number" },
    rows.some((row) => row.old_rank !== null) && { key: "old_rank", head: `Rank in run ${report.since}`, kind: "number" },
  ];
  return [
    el("h1", {}, "Leaderboard"),
    note("A lead of 400 points is ten times the strength. Where two labels' ranges of rank overlap, their order is not settled."),
    boards.length > 1 && choices("Board", "leaderboard", "board", boards, board),
    isSplit && el("p", { class: "left-out" }, "No chain of matches links these groups, so ranks mean something only within one."),
    rows.some((row) => !row.converged) && el("p", { class: "left-out" }, "This board did not converge, so its numbers are rough."),
    leftOut("ratings"),
    list("leaderboard", rows, columns, state),
    winGrid(board, rows.map((row) => row.label)),
    report.effects.length > 0 && effectTable(),
  ];
};

pages.rivalries = (state) => {
  const chances = { p_win: "Wins", p_tie: "Ties", p_loss: "Loses", p_better: "Chance that it is stronger" };
  const columns = [
    ...Object.entries({ label: "Label", rival: "Rival", board: "Board" }).map(([key, head]) => ({ key, head, kind: "choice" })),
    ...Object.entries(chances).map(([key, head]) => ({ key, head, kind: "share", cell: (row) => chance(row[key]) })),
  ];
  return listPage("rivalries", "Win chances", columns, state);
};
