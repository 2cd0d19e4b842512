// The keyboard, and the selection of cards.

const all = (selector) => [...document.querySelectorAll(selector)];
const openRow = () => document.querySelector("#rows [aria-current]");
const focusedCard = () => document.activeElement.closest(".card") ?? document.querySelector(".card.alone");

function move(step) {
  const queue = all("#rows [data-request]");
  if (queue.length) return queue[openRow() ? queue.indexOf(openRow()) + step : 0]?.click();
  const rows = all("main :is(.card[tabindex], a.entry, a.item)");
  const at = rows.findIndex((row) => row.contains(document.activeElement));
  const next = at < 0 ? rows.find((row) => row.getBoundingClientRect().bottom > 0) : rows[at + step];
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
  if (!card || document.activeElement.closest(".refusal, .commenting") || card.querySelector("[inert]") || document.querySelector("#pane.opening, :popover-open")) return;
  const { top, bottom } = card.getBoundingClientRect();
  if (bottom < 0 || top > innerHeight) card.scrollIntoView();
  else card.querySelector(".actions .primary")?.click();
}

const plainKeys = {
  j: () => move(1),
  k: () => move(-1),
  x: () => (document.activeElement.closest(".waiting") ?? openRow()?.parentElement)?.querySelector(".pick input")?.click(),
  r: refuse,
  a: () => focusedCard()?.querySelector(".always a")?.click(),
  b: () => document.querySelector("main:has(.pick :checked) #selection .primary")?.focus(),
  "/": () => document.querySelector("[type=search]")?.focus(),
  "?": () => document.getElementById("shortcuts").togglePopover(),
};

document.addEventListener("keydown", (event) => {
  const modified = event.ctrlKey || event.metaKey;
  if (modified && event.key === "Enter" && event.target.matches(":is(.refusal, .commenting) textarea")) event.target.form.requestSubmit();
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

// A card's buttons stay on the screen, and say so while they stand in front of some of it.
function sayIfMore() {
  const more = document.querySelector(".alone .more");
  if (!more) return;
  const end = more.closest(".card").querySelector(".consequence")?.getBoundingClientRect().top ?? 0;
  const buttons = more.nextElementSibling.getBoundingClientRect().top;
  const laterParts = document.querySelector(".parts-of [rel=next]");
  // Why Sign is off stands below the buttons, which may be out of sight.
  const whyOff = more.closest(".card").querySelector(".why-off");
  const unexplained = whyOff && whyOff.getBoundingClientRect().top > Math.min(innerHeight, more.closest("#pane")?.getBoundingClientRect().bottom ?? Infinity) - 16;
  more.textContent = unexplained ? whyOff.textContent : end > buttons ? "There is more to read below ↓" : "There is more to read, in the next part";
  more.hidden = end <= buttons && !laterParts && !unexplained;
}

for (const event of ["scroll", "resize", "toggle", "htmx:afterSettle", "htmx:oobAfterSwap", "card:opened"]) addEventListener(event, sayIfMore, true);
sayIfMore();

// On a phone, the reasons would open below the screen.
document.addEventListener("click", ({ target }) => {
  if (target.matches(".refusal > summary")) requestAnimationFrame(() => target.nextElementSibling.scrollIntoView({ block: "nearest" }));
});

// Ticks outlast a search, which loads the page anew. Only those of rows on the page are ever sent.
const ticked = new Set(JSON.parse(sessionStorage.ticked ?? "[]"));
for (const box of all(".waiting .pick input")) box.checked ||= ticked.has(box.value);
document.getElementById("selection")?.addEventListener("submit", () => sessionStorage.removeItem("ticked"));

function keepTicks() {
  for (const box of all(".waiting .pick input")) box.checked ? ticked.add(box.value) : ticked.delete(box.value);
  sessionStorage.ticked = JSON.stringify([...ticked]);
}

function showSelection() {
  keepTicks();
  for (const box of all(".waiting:has(.ended) .pick input")) Object.assign(box, { checked: false, disabled: true });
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
