// What is typed on a card is never lost: not to a redraw, not to another card, not to an answer.

import { drafts, whyDraftIsInTheWay } from "./drafts.js";
import { announce } from "./page.js";

const fields = ":is(textarea, select, input:not([type=hidden]))[id]";
const touched = new WeakSet();

const isInUse = (field) => field === document.activeElement || (field.value !== "" && (touched.has(field) || field.matches("textarea")));
const twinIn = (root, element) => root.querySelector(`#${CSS.escape(element.id)}`);

document.addEventListener("input", ({ target }) => {
  touched.add(target);
  if (target.matches(".card textarea")) drafts.set(target.id, target.value);
});

function putDraftsBack() {
  for (const area of document.querySelectorAll(".card textarea")) {
    if (!drafts.get(area.id)) continue;
    area.value = drafts.get(area.id);
    touched.add(area);
    area.closest("details")?.setAttribute("open", "");
  }
}

document.addEventListener("card:opened", putDraftsBack);
putDraftsBack();

function commentOn(element) {
  const area = element.closest(".card")?.querySelector(".commenting textarea");
  return area?.value.trim() ? area : null;
}

// A comment goes with its writer's signature or refusal, and their own words with a ready-made reason.
document.addEventListener("htmx:configRequest", ({ detail }) => {
  const comment = detail.elt.matches("[data-decides]") && commentOn(detail.elt);
  if (comment) detail.parameters.comment = comment.value;
  const ownReason = detail.elt.matches(".presets") && detail.elt.closest(".refusal").querySelector("textarea").value.trim();
  if (ownReason) detail.parameters.reason += `. ${ownReason}`;
});

// Always and a batch decide on pages of their own, so they first lead back to a card that has a draft.
document.addEventListener("click", (event) => {
  const always = event.target.closest(".always a")?.closest(".card");
  const ticked = event.target.closest("#selection button") ? [...document.querySelectorAll(".pick :checked")] : [];
  const requests = always ? [always.id.replace("card-", "")] : ticked.map((box) => box.value);
  const request = requests.find(whyDraftIsInTheWay);
  if (!request) return;
  event.preventDefault();
  const area = [...document.querySelectorAll(`#card-${request} textarea`)].find(({ value }) => value.trim());
  area?.closest("details")?.setAttribute("open", "");
  area ? area.focus() : document.querySelector(`#rows [data-request="${request}"]`)?.click();
  announce(whyDraftIsInTheWay(request));
});

// Once the server has taken what was typed, it is no draft any more.
document.addEventListener("htmx:beforeSend", ({ detail: { elt, xhr, requestConfig } }) => {
  const sent = [...(elt.closest(".card-foot")?.querySelectorAll(fields) ?? [])].filter((field) => requestConfig.formData.has(field.name));
  xhr.addEventListener("readystatechange", () => {
    if (xhr.readyState !== xhr.DONE || xhr.status !== 200) return;
    for (const field of sent) {
      touched.delete(field);
      if (field.matches("textarea")) field.value = "";
      drafts.delete(field.id);
      field.blur();
      field.closest("details")?.removeAttribute("open");
    }
  });
});

function copyAttributes(from, to) {
  for (const { name } of [...to.attributes]) if (!from.hasAttribute(name)) to.removeAttribute(name);
  for (const { name, value } of from.attributes) if (to.getAttribute(name) !== value) to.setAttribute(name, value);
}

// redraw makes `old` like `fresh`. The field with the focus and all that holds it stay in the page, since
// taking it out would end the word being composed and close a phone's keyboard.
function redraw(old, fresh, focused) {
  copyAttributes(fresh, old);
  if (old === focused) return;
  const children = [...fresh.childNodes];
  const stays = [...old.children].find((child) => child.contains(focused));
  const twin = stays && children.find((child) => child.id === focused.id || (child.querySelector && twinIn(child, focused)));
  if (!twin || twin.tagName !== stays.tagName) return old.replaceChildren(...children);
  for (const child of [...old.childNodes]) if (child !== stays) child.remove();
  stays.before(...children.slice(0, children.indexOf(twin)));
  stays.after(...children.slice(children.indexOf(twin) + 1));
  redraw(stays, twin, focused);
}

// unsent is the place for a box whose form is gone, as when the request has ended under the writer's hands.
function unsent(area) {
  const place = Object.assign(document.createElement("div"), { className: "field unsent" });
  const label = Object.assign(document.createElement("label"), { htmlFor: area.id, textContent: "What you typed was not sent." });
  place.append(label, area.cloneNode());
  return place;
}

function redrawFoot(foot, fresh) {
  const focused = foot.contains(document.activeElement) ? document.activeElement : null;
  const inUse = [...foot.querySelectorAll(fields)].filter(isInUse);
  for (const box of foot.querySelectorAll("details[id][open]")) twinIn(fresh, box)?.setAttribute("open", "");
  for (const field of inUse) {
    if (field.matches("textarea") && !twinIn(fresh, field)) fresh.append(unsent(field));
    const twin = twinIn(fresh, field);
    if (!twin) continue;
    Object.assign(twin, { value: field.value, checked: field.checked });
    twin.setSelectionRange && field.selectionStart !== null && twin.setSelectionRange(field.selectionStart, field.selectionEnd);
    touched.add(twin);
  }
  const writing = inUse.includes(focused) ? focused : null;
  redraw(foot, fresh, writing);
  // An answer replaces the button that gave it. The focus stays on its card, so that the next key goes on from there.
  if (focused && !focused.isConnected) ((writing && twinIn(foot, writing)) ?? foot.closest(".card")).focus({ preventScroll: true });
}

htmx.defineExtension("typing", {
  isInlineSwap: (style) => style === "aroundTyping",
  handleSwap(style, foot, fragment) {
    if (style !== "aroundTyping") return false;
    redrawFoot(foot, fragment.firstElementChild);
    htmx.process(foot);
    return true;
  },
});

document.addEventListener("htmx:afterSwap", ({ target }) => {
  if (target.matches(".card-foot") && document.activeElement === document.body) target.closest(".card").focus({ preventScroll: true });
});
