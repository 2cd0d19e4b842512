// The keyboard.

import { announce } from "./page.js";
import { ignore, stir } from "./signing.js";

const all = (selector) => [...document.querySelectorAll(selector)];
const openRow = () => document.querySelector("#rows [aria-current]");
const focusedCard = () => document.activeElement.closest(".card") ?? document.querySelector(".card.alone");
const takesText = (element) => element.matches("textarea, select, input:not([type=checkbox], [type=radio])");

function move(step) {
  stir();
  const queue = all("#rows [data-request]");
  if (queue.length) return queue[openRow() ? queue.indexOf(openRow()) + step : 0]?.click();
  const rows = all("main :is(.card[tabindex], a.entry, a.item)");
  const at = rows.findIndex((row) => row.contains(document.activeElement));
  const next = at < 0 ? rows.find((row) => row.getBoundingClientRect().bottom > 0) : rows[at + step];
  next?.focus({ preventScroll: true, focusVisible: true });
  next?.scrollIntoView({ block: next.matches(".card") ? "start" : "nearest" });
}

// partOfCard finds nothing on a card that is about to be replaced.
function partOfCard(selector) {
  if (document.querySelector("#pane.opening")) return void announce("Another card was opening. Press again.");
  return focusedCard()?.querySelector(selector);
}

function refuse() {
  const refusal = partOfCard(".refusal");
  if (!refusal) return goAstray(); // a reason may follow
  refusal.open = true;
  refusal.querySelector("textarea").focus();
}

function sign() {
  const card = focusedCard();
  const button = card?.querySelector(".actions .primary");
  if (!button) return ignore(document.querySelector("[data-signs]") && !card ? "To sign here, press the button." : "Open a waiting card first.");
  if (button.disabled) return ignore(card.querySelector(".why-off")?.textContent ?? "Your answer is on its way.");
  if (document.querySelector("#shortcuts:popover-open")) return ignore("Close the list of keys first.");
  if (card.querySelector(".refusal[open]")) return ignore("A refusal is open on this card. Send it, or close it with Esc.");
  const { top, bottom } = card.getBoundingClientRect();
  if (bottom > 0 && top < innerHeight) return button.click();
  card.scrollIntoView();
  ignore("The card was out of sight.");
}

const plainKeys = {
  j: () => move(1),
  k: () => move(-1),
  x: () => (document.activeElement.closest(".waiting") ?? openRow()?.parentElement)?.querySelector(".pick input")?.click(),
  r: refuse,
  a: () => partOfCard(".always a")?.click(),
  b: () => document.querySelector("main:has(.pick :checked) #selection .primary")?.focus(),
  "/": () => document.querySelector("[type=search]")?.focus(),
  "?": () => document.getElementById("shortcuts").togglePopover(),
};

// A letter that is no shortcut shows that words are being typed outside any box. The rest of those words are then no shortcuts
// either, and no key presses a button until the reader has taken hold again: by Esc, Tab, a click, or a shortcut after a pause.
const pause = 1500;
const astrayWords = "You were typing outside any box. Press Esc to use the keys again.";
let astrayAt = null;

function goAstray() {
  astrayAt = performance.now();
}

function takeHold() {
  astrayAt = null;
}

function pressLetter(event) {
  const shortcut = plainKeys[event.key];
  const inWords = astrayAt !== null && performance.now() - astrayAt < pause;
  if (shortcut && !inWords) {
    event.preventDefault();
    takeHold();
    return shortcut();
  }
  if (inWords && document.querySelector(".card, #rows")) announce(astrayWords);
  if (inWords || event.key !== " ") goAstray();
}

function sendText(field) {
  if (field.closest(".unsent")) ignore("This text has nowhere to go any more.");
  else if (field.matches(".card textarea")) field.form.requestSubmit();
}

function leaveBox(target) {
  takeHold();
  const box = target.closest(".commenting[open]") ?? focusedCard()?.querySelector(".refusal[open]");
  if (!box) return;
  box.open = false;
  box.closest(".card").focus({ preventScroll: true });
}

document.addEventListener("keydown", (event) => {
  const { key, target } = event;
  const modified = event.ctrlKey || event.metaKey;
  if (event.isComposing || event.altKey || event.defaultPrevented) return;
  if (key === "Escape") return leaveBox(target);
  if (key === "Tab") return takeHold();
  if (!modified) return void (key?.length === 1 && !takesText(target) && pressLetter(event));
  if (key !== "Enter" || !(takesText(target) ? target.closest(".card") : document.querySelector(".card, #rows"))) return;
  event.preventDefault();
  if (event.repeat) return;
  if (takesText(target)) sendText(target);
  else sign();
});

addEventListener("pointerdown", takeHold, true);

// A click with no count comes from a key: Enter, the space bar, or the key that signs.
addEventListener("click", (event) => {
  if (astrayAt === null || event.detail > 0 || !event.target.closest(".card, #selection, form:has(.card)")) return;
  event.preventDefault();
  event.stopPropagation();
  ignore(astrayWords);
}, true);

// Opening a box scrolls the page, which can bring a ready-made reason under the second half of a double tap.
let opening;

addEventListener("click", (event) => {
  if (!opening || !event.detail || !event.target.closest(".presets")) return;
  const sameSpot = Math.hypot(event.clientX - opening.clientX, event.clientY - opening.clientY) < 24;
  if (sameSpot && event.timeStamp - opening.timeStamp < 600) event.preventDefault();
}, true);

// Whoever opens a box is about to type. On a phone that would cover the ready-made reasons with a keyboard.
document.addEventListener("click", (event) => {
  const box = event.target.closest(":is(.refusal, .commenting):not([open]) > summary")?.parentElement;
  if (!box) return;
  event.preventDefault();
  box.open = true;
  opening = event;
  box.lastElementChild.scrollIntoView({ block: "nearest" });
  if (!matchMedia("(pointer: coarse)").matches) box.querySelector("textarea").focus();
});
