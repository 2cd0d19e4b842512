// A card's buttons stay on the screen, and say so while they stand in front of some of it.

const top = (element) => element?.getBoundingClientRect().top ?? 0;

function whatIsHidden(more) {
  const card = more.closest(".card");
  const buttons = top(more.nextElementSibling);
  const screenEnd = Math.min(innerHeight, more.closest("#pane")?.getBoundingClientRect().bottom ?? Infinity);
  // Why Sign is off stands below the buttons, which may be out of sight.
  const whyOff = card.querySelector(".why-off");
  if (top(whyOff) > screenEnd - 16) return whyOff.textContent;
  if (top(card.querySelector(".consequence")) > buttons) {
    const unseen = [...card.querySelectorAll(".callout[data-unseen]")];
    const warned = unseen.some((warning) => warning.getBoundingClientRect().bottom - 12 > top(more.parentElement));
    return warned ? "There is a warning to read below ↓" : "There is more to read below ↓";
  }
  return card.querySelector(".parts-of [rel=next]") ? "There is more to read, in the next part" : "";
}

function sayIfMore() {
  const more = document.querySelector(".alone .more");
  if (!more) return;
  const text = whatIsHidden(more);
  if (text && text !== more.textContent) more.textContent = text;
  more.hidden = !text;
}

for (const event of ["scroll", "resize", "toggle", "htmx:afterSettle", "htmx:oobAfterSwap", "card:watched"]) addEventListener(event, sayIfMore, true);
sayIfMore();
