// A signature is a deliberate act. Every button that signs has data-signs, and every press of one passes through here.
// It counts once its card and each warning have been in view for a moment, and the hand has been still for as long.

import { announce } from "./page.js";
import { Sight, bringIntoView, isInView, whileWatching } from "./sight.js";

const moment = 600; // longer than a double click
const sights = new WeakMap();
let stirredAt = performance.now();

// A batch has its cards inside its form.
const signedWith = (button) => button.closest(".card") ?? button.form;

function toBeSeen(button) {
  const whole = signedWith(button);
  const warnings = [...whole.querySelectorAll(".callout:is(.money, .danger)")];
  const shown = warnings.filter((warning) => warning.offsetHeight > 0 && !warning.closest("details:not([open])"));
  return [whole.querySelector("h2"), ...shown];
}

function sightOf(element) {
  const card = element.closest(".card");
  if (!sights.has(card)) sights.set(card, new Sight(moment));
  return sights.get(card);
}

// obstacle says why a press would not count now, and what to bring into view about it.
function obstacle(button) {
  if (button.closest(".opening")) return { why: "Another card was opening." };
  for (const element of toBeSeen(button)) {
    const edge = sightOf(element).unseenEdges(element).find((edge) => !isInView(element, edge));
    if (edge) return { why: element.matches("h2") ? "Read the card first." : "Read this warning first.", element, edge };
  }
  const fresh = toBeSeen(button).some((element) => sightOf(element).unseenEdges(element).length > 0);
  if (fresh || performance.now() - stirredAt < moment) return { why: "That came too soon. Read the card, and press again." };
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
export function ignore(why) {
  announce(`Nothing was signed. ${why}`);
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
  if (inTheWay.element) bringIntoView(inTheWay.element, inTheWay.edge);
  ignore(inTheWay.why);
}, true);

// Enter in a field would press the form's button. Only a server's question is a form to fill in and send.
document.addEventListener("keydown", (event) => {
  const { key, target } = event;
  if (key !== "Enter" || !target.matches("input, select") || target.closest(".question") || !target.form?.querySelector("[data-signs]")) return;
  event.preventDefault();
  ignore("To sign, press the button.");
});

document.addEventListener("htmx:afterSwap", ({ detail }) => (detail.requestConfig?.verb === "post" ? stir() : watch()));
for (const event of ["htmx:oobAfterSwap", "toggle"]) addEventListener(event, watch, true);
for (const event of ["card:opening", "card:opened", "visibilitychange", "pageshow"]) addEventListener(event, stir, true);
watch();
