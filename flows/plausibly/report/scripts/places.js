// The reader's place on a page, which Back and Forward return to: how far down, and what has the keyboard.
"use strict";

const identityOf = (node) => `${node.tagName} ${node.getAttribute("href") ?? node.getAttribute("name") ?? node.getAttribute("aria-label") ?? node.textContent}`;
const controlsLike = (identity) =>
  [...document.querySelectorAll(":is(a, button, input, select, summary, [tabindex]):not([hidden] *)")].filter((node) => identityOf(node) === identity);

function rememberPlace(control = document.activeElement) {
  const identity = identityOf(control);
  const areFiltersOpen = Boolean(document.querySelector(".list > details[open]"));
  history.replaceState({ top: scrollY, identity, nth: controlsLike(identity).indexOf(control), areFiltersOpen }, "");
}

// A page that has not been left before begins at its heading.
function returnToPlace(heading) {
  const { top = 0, identity, nth } = history.state ?? {};
  (controlsLike(identity)[nth] ?? heading).focus({ preventScroll: true });
  scrollTo(0, top);
}
