// How numbers are written.
"use strict";

const formatter = (options) => {
  const { format } = new Intl.NumberFormat("en", { signDisplay: "negative", ...options });
  return (value) => (value === null || value === undefined ? "–" : format(value));
};
const decimals = (n, options) => formatter({ minimumFractionDigits: n, maximumFractionDigits: n, ...options });
const whole = decimals(0);
const tenths = decimals(1);
const hundredths = decimals(2);
const asGiven = formatter({ maximumFractionDigits: 3 });
const percent = decimals(1, { style: "percent" });
const wholePercent = decimals(0, { style: "percent" });
const counted = (n, noun, plural = `${noun}s`) => `${whole(n)} ${n === 1 ? noun : plural}`;

// A doubt is never rounded away.
const chance = (value) => (value === null ? "–" : value < 0.005 ? "<1%" : value >= 0.995 ? ">99%" : wholePercent(value));

// A chance that decides whether something is clear is never rounded onto the threshold from its doubtful side.
const isNearlyClear = (value) => value < report.clear && value > report.clear - 0.0051;
const [percentDown, percentUp] = ["floor", "ceil"].map((roundingMode) => decimals(1, { style: "percent", roundingMode }));
const sureness = (value) => (isNearlyClear(value) ? percentDown(value) : chance(value));
// A tag is clear at either end.
const chanceOfYes = (value) => (isNearlyClear(Number((1 - value).toFixed(5))) ? percentUp(value) : sureness(value));
