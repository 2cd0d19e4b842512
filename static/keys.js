// The keyboard, and the selection of cards.

const rows = () => [...document.querySelectorAll("main :is(.card[tabindex], a.entry, a.item)")];
const focusedCard = () => document.activeElement.closest(".card");

function move(step) {
  const all = rows();
  const at = all.findIndex((row) => row.contains(document.activeElement));
  const next = at < 0 ? all.find((row) => row.getBoundingClientRect().bottom > 0) : all[at + step];
  next?.focus({ preventScroll: true, focusVisible: true });
  next?.scrollIntoView({ block: next.matches(".card") ? "start" : "nearest" });
}

function refuse() {
  const refusal = focusedCard()?.querySelector(".refusal");
  if (!refusal) return;
  refusal.open = true;
  refusal.querySelector("button").focus();
}

// A card that has been scrolled out of sight is brought back, not signed.
function sign() {
  const card = focusedCard();
  if (!card || document.activeElement.closest(".refusal")) return;
  const { top, bottom } = card.getBoundingClientRect();
  if (bottom < 0 || top > innerHeight) card.scrollIntoView();
  else card.querySelector(".actions .primary")?.click();
}

const plainKeys = {
  j: () => move(1),
  k: () => move(-1),
  x: () => focusedCard()?.querySelector(".pick input")?.click(),
  r: refuse,
  a: () => focusedCard()?.querySelector(".always a")?.click(),
  b: () => document.querySelector("main:has(.pick :checked) #selection .primary")?.focus(),
  "/": () => document.querySelector("[type=search]")?.focus(),
  "?": () => document.getElementById("shortcuts").togglePopover(),
};

document.addEventListener("keydown", (event) => {
  const modified = event.ctrlKey || event.metaKey;
  if (modified && event.key === "Enter" && event.target.matches(".refusal textarea")) event.target.form.requestSubmit();
  if (event.altKey || event.target.matches("textarea, select, input:not([type=checkbox])")) return;
  const act = modified ? event.key === "Enter" && focusedCard() && !event.repeat && sign : plainKeys[event.key];
  if (!act) return;
  event.preventDefault();
  act();
});

// An answer replaces the button that gave it. The focus stays on its card, so that the next key goes on from there.
document.addEventListener("htmx:afterSwap", ({ target }) => {
  if (target.matches(".card-foot") && document.activeElement === document.body) target.closest(".card").focus({ preventScroll: true });
});

// On a phone, the reasons would open below the screen.
document.addEventListener("click", ({ target }) => {
  if (target.matches(".refusal > summary")) requestAnimationFrame(() => target.nextElementSibling.scrollIntoView({ block: "nearest" }));
});

function showSelection() {
  for (const box of document.querySelectorAll(".card:has(.receipt) .pick input")) Object.assign(box, { checked: false, disabled: true });
  for (const button of document.querySelectorAll("[data-select-run]")) button.hidden = false;
  const count = document.querySelectorAll(".pick :checked").length;
  document.querySelector("#selection output")?.replaceChildren(`${count} selected`);
}

document.addEventListener("click", ({ target }) => {
  if (!target.matches("[data-select-run]")) return;
  const boxes = [...target.closest(".run").querySelectorAll(".pick input:enabled")];
  const all = boxes.every((box) => box.checked);
  for (const box of boxes) box.checked = !all;
  showSelection();
});

for (const event of ["change", "htmx:afterSettle", "htmx:oobAfterSwap"]) document.addEventListener(event, showSelection);
addEventListener("pageshow", showSelection);
showSelection();
