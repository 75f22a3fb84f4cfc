// Whether Plausibly's own probabilities come true.
"use strict";

const checkOf = ({ name }) => report.checkNames[name];

pages.checks = () => {
  const written = (key, head) => ({ key, head, kind: "number", cell: (row) => (checkOf(row).is_share ? percent : hundredths)(row[key]) });
  const picture = ({ claimed, observed, se, passed }) => {
    const reach = Math.max(5 * se, Math.abs(observed - claimed));
    return passed !== null && interval(scaleFor([claimed - reach, claimed + reach]), claimed - 3 * se, observed, claimed + 3 * se, claimed);
  };
  const verdict = ({ passed }) => (passed === null ? tag("unchecked: too few cases") : passed ? tag("passed") : tag("failed", "caution"));
  const columns = [
    { key: "name", head: "Check", class: "name", cell: (row) => [checkOf(row).title, row.question !== null && [" ", quiet(row.question)]] },
    written("claimed", "Claimed"),
    written("observed", "Observed"),
    { key: "se", head: "Observed against claimed", class: "drawn", cell: picture },
    { key: "n_cases", head: "Hidden", kind: "number" },
    { key: "passed", head: "Verdict", cell: verdict },
  ];
  const subjects = Object.values(report.checkNames).map((check) => check.subject);
  const bySubject = (a, b) => subjects.indexOf(checkOf(a).subject) - subjects.indexOf(checkOf(b).subject);
  return [
    el("h1", {}, "Checks of the fit"),
    note(
      "Some answers were hidden from the model, which then said what to expect of them. The line is what it claimed, ",
      "the band reaches three standard errors either way, and the dot is what happened. A check fails if the dot is outside the band.",
    ),
    plainTable("Checks", report.checks.toSorted(bySubject), columns),
  ];
};
