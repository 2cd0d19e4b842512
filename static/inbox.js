// Opens cards beside the list without leaving the page, so that its ticks and its place survive. Each card still has its own address.

const oneColumn = matchMedia("(max-width: 67.99rem)");
const pane = () => document.getElementById("pane");
let latest, listScroll = 0;

async function open(address, { remember = true } = {}) {
  const mine = (latest = fetch(address, { headers: { "HX-Request": "true" } }));
  pane().classList.add("opening"); // a card that is about to be replaced takes no answer
  document.dispatchEvent(new Event("card:opening"));
  const response = await mine.catch(() => null);
  const markup = await response?.text();
  if (mine !== latest) return;
  if (!response?.ok || !markup.startsWith('<div id="pane"')) return location.assign(address); // which says what is wrong
  if (!pane().querySelector(".card")) listScroll = scrollY;
  htmx.swap(pane(), markup, { swapStyle: "outerHTML", settleDelay: 0 });
  if (remember) history.pushState(null, "", response.url);
  const card = pane().querySelector(".card");
  markRow(card?.id.replace("card-", ""));
  if (oneColumn.matches) scrollTo(0, card ? 0 : listScroll);
  card?.focus({ preventScroll: true });
  document.dispatchEvent(new Event("card:opened"));
}

function markRow(id) {
  for (const row of document.querySelectorAll("#rows [data-request]")) {
    if (row.dataset.request !== id) row.removeAttribute("aria-current");
    else row.setAttribute("aria-current", "true"), row.scrollIntoView({ block: "nearest" });
  }
}

document.addEventListener("click", (event) => {
  const link = event.target.closest("[data-request], [data-next], #pane .back, .parts-of [rel]");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  if (link.dataset.request) markRow(link.dataset.request); // at once, so that the next key goes on from it
  open(link.href);
});

// Where the list is out of sight, an answer leads on to the next card.
document.addEventListener("htmx:afterSwap", ({ target, detail }) => {
  const answered = detail.requestConfig?.verb === "post" && target.dataset.afterwards;
  if (oneColumn.matches && answered && !target.querySelector(".unsent")) open(target.dataset.afterwards);
});

history.scrollRestoration = "manual";
addEventListener("popstate", () => open(location.href, { remember: false }));
