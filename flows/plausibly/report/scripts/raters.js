// How far the readers of each question agree, and who is harsh.
"use strict";

const habitOf = once(() => lookup(report.habits, "reader_id", "question"));
const RATER_FLAGS = {
  guessing: "Their ratings are unrelated to the others'.",
  constant: "They nearly always give one rating.",
  contrary: "Their ratings run the wrong way.",
};

// A reader is called harsh or lenient only if their whole interval, as it is written, is on that side.
const habitWord = (row) => row.flag ?? (row.high === null ? "unchecked" : row.high <= -0.005 ? "harsh" : row.low >= 0.005 ? "lenient" : null);

function agreementTable() {
  const extreme = (key, head, word, sign) => {
    const cell = ({ question }) => {
      const [row] = report.habits.filter((row) => row.question === question && habitWord(row) === word).sort((a, b) => sign * (a.leniency - b.leniency));
      return row ? [row.reader_id, " ", quiet(hundredths(row.leniency))] : "–";
    };
    return { key, head, cell };
  };
  return plainTable("Agreement", report.questions, [
    { ...questionColumn, class: "name", cell: ({ question }) => link("habits", { question }, question) },
    intervalColumns({ key: "alpha", head: "Alpha", format: hundredths, scale: scaleOver(report.questions, 0, 1), reference: 0 }),
    { key: "n_cases", head: "Cases with two readers", kind: "number" },
    report.habits.length > 0 && [extreme("harshest", "Harshest", "harsh", 1), extreme("mildest", "Most lenient", "lenient", -1)],
  ]);
}

function habitList(state) {
  const word = (row) => (row.flag ? el("span", { class: "tag caution", title: RATER_FLAGS[row.flag] }, row.flag) : habitWord(row));
  const columns = [
    { key: "reader_id", head: "Reader", kind: "choice", class: "name", cell: ({ reader_id }) => link("habits", { reader_id }, reader_id) },
    questionColumn,
    intervalColumns({ key: "leniency", head: "Leniency", format: hundredths, scaleOf: scalesBy(report.habits, (row) => row.question, 0), reference: 0 }),
    { key: "noise", head: "Noise", kind: "number", cell: (row) => hundredths(row.noise) },
    { key: "n_ratings", head: "Ratings", kind: "number" },
    { key: "habit", head: "Habit", kind: "choice", value: habitWord, cell: word },
  ];
  const flags = flagLegend(report.habits, RATER_FLAGS);
  return [
    note(
      "Leniency is how far above the pool a reader rates, in points of the question's scale, so on a tag a lenient reader ticks it more often. ",
      "Noise is how much their rating of one case varies. The scores allow for both.",
    ),
    flags.length > 0 && note("Flagged readers are left out of that question's scores. ", flags),
    leftOut("habits"),
    list("habits", report.habits, columns, state),
  ];
}

pages.habits = (state) => {
  const habits = [el("h2", {}, "Who is harsh"), report.habits.length ? habitList(state) : note("No rating names its reader, so nobody's habits are known.")];
  const agreement = [
    el("h2", {}, "Agreement"),
    note(
      "Krippendorff's ordinal alpha is 1 where readers always agree, and 0 where they agree no more than by chance. If the run names trusted readers, it is among those.",
      report.questions.some((row) => row.alpha === null) && " It takes cases with two readers, and ratings that vary.",
    ),
    agreementTable(),
  ];
  // A link to one reader or question shows their rows without scrolling.
  return [el("h1", {}, "Raters"), state.has("reader_id") || state.has("question") ? [habits, agreement] : [agreement, habits]];
};
