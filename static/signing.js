// A signature is a deliberate act. Every button that signs has data-signs, and every press of one passes through here.
// So does the second press of a save that loosens.
// It counts once its card and each warning have been in view for a moment, and the hand has been still for as long.

import { reasonIsWritten, whyDraftIsInTheWay } from "./drafts.js";
import { announce } from "./page.js";
import { Sight, bringIntoView, isInView, whileWatching } from "./sight.js";

const moment = 600; // longer than a double click
const sights = new WeakMap();
let stirredAt = performance.now();

// A batch has its cards inside its form.
const signedWith = (button) => button.closest(".card") ?? button.form;

function toBeSeen(button) {
  const all = [...signedWith(button).querySelectorAll(".card :is(h2, .callout.money, .callout.danger)")];
  return all.filter((element) => element.offsetHeight > 0 && !element.closest("details:not([open])"));
}

function sightOf(element) {
  const card = element.closest(".card");
  if (!sights.has(card)) sights.set(card, new Sight(moment));
  return sights.get(card);
}

// obstacle says why a press would not count now, and what to bring into view about it.
function obstacle(button) {
  if (button.closest(".opening")) return { why: "Another card was opening." };
  const reason = signedWith(button).querySelector(".refusal textarea");
  if (reason?.value.trim()) return { why: reasonIsWritten, element: reason, edge: "start" };
  for (const title of signedWith(button).querySelectorAll(".card:not([id]) h2[id]")) { // copies of cards, which have no boxes
    const why = whyDraftIsInTheWay(title.id.replace("title-", ""));
    if (why) return { why: `${why} It is on the request’s own card.`, element: title, edge: "start" };
  }
  for (const element of toBeSeen(button)) {
    const edge = sightOf(element).unseenEdges(element).find((edge) => !isInView(element, edge));
    if (edge) return { why: element.matches("h2") ? "Read this card first." : "Read this warning first.", element, edge };
  }
  const fresh = toBeSeen(button).some((element) => sightOf(element).unseenEdges(element).length > 0);
  if (fresh || performance.now() - stirredAt < moment) return { why: "That came too soon. Read it, and press again." };
}

const watch = whileWatching((elapsed) => {
  const buttons = [...document.querySelectorAll("[data-signs]")];
  for (const element of new Set(buttons.flatMap(toBeSeen))) {
    sightOf(element).look(element, elapsed);
    element.toggleAttribute("data-unseen", sightOf(element).unseenEdges(element).length > 0);
  }
  for (const button of buttons) button.setAttribute("aria-disabled", Boolean(obstacle(button)));
  document.dispatchEvent(new Event("card:watched"));
  return buttons.some((button) => button.getAttribute("aria-disabled") === "true");
});

// stir starts the moment again.
export function stir() {
  stirredAt = performance.now();
  watch();
}

// ignore turns a press down. That stirs too, so drumming on a button never gets through.
export function ignore(why, button) {
  announce(`Nothing was ${button?.dataset.signs || "signed"}. ${why}`);
  stir();
}

// On the window, so that it comes before htmx and before a passkey is asked.
addEventListener("submit", (event) => {
  const { target: form, submitter: button } = event;
  if (form.elements.passkey) return; // the press that asked for it has been through here
  const inTheWay = button?.matches("[data-signs]") && obstacle(button);
  if (!inTheWay) return stir();
  event.preventDefault();
  event.stopPropagation();
  inTheWay.element?.closest("details")?.setAttribute("open", "");
  if (inTheWay.element) bringIntoView(inTheWay.element, inTheWay.edge);
  ignore(inTheWay.why, button);
}, true);

// A click leaves no focus on such a button, or the space bar that is meant to scroll on would press it.
addEventListener("mousedown", (event) => event.target.closest("[data-signs]") && event.preventDefault());

// Enter in a field would press the form's button. Only a server's question is a form to fill in and send.
document.addEventListener("keydown", (event) => {
  const { key, target } = event;
  if (key !== "Enter" || !target.matches("input, select") || target.closest(".question") || !target.form?.querySelector("[data-signs]")) return;
  event.preventDefault();
  ignore("To sign, press the button.");
});

document.addEventListener("htmx:afterSwap", ({ detail }) => (detail.requestConfig?.verb === "post" ? stir() : watch()));
for (const event of ["htmx:oobAfterSwap", "toggle", "input"]) addEventListener(event, watch, true);
for (const event of ["card:opening", "card:opened", "visibilitychange", "pageshow"]) addEventListener(event, stir, true);
watch();
