// What the reader has had in view, and for how long.



// isInView reports whether the first or last line of an element is on the screen, with nothing pinned in front of it.
export function isInView(element, edge) {
  const { left, right, top, bottom } = element.getBoundingClientRect();
  const inset = Math.min(12, (bottom - top) / 2);
  const y = edge === "start" ? top + inset : bottom - inset;
  if (document.hidden || y < 0 || y > innerHeight) return false;
  // An announcement is gone in a moment, and may be the very one that asks for this to be read.
  const front = document.elementsFromPoint((left + right) / 2, y).find((found) => !found.closest("#announcer"));
  return element.contains(front ?? null);
}

export function bringIntoView(element, edge) {
  const fits = element.getBoundingClientRect().height < innerHeight / 3;
  element.scrollIntoView({ block: fits ? "center" : edge });
}

// A Sight adds up time in view. It knows an element by its words, so a warning that is redrawn stays seen, and one that has changed does not.
export class Sight {
  #times = new Map();
  #enough;

  constructor(enough) {
    this.#enough = enough;
  }

  look(element, elapsed) {
    for (const edge of this.unseenEdges(element)) {
      if (isInView(element, edge)) this.#times.set(this.#key(element, edge), this.#time(element, edge) + elapsed);
    }
  }

  unseenEdges(element) {
    return ["start", "end"].filter((edge) => this.#time(element, edge) < this.#enough);
  }

  #time(element, edge) {
    return this.#times.get(this.#key(element, edge)) ?? 0;
  }

  #key(element, edge) {
    return `${edge} ${element.matches("h2") ? "heading" : element.textContent}`;
  }
}

// whileWatching gives a function that has `look` called with the time since the last frame, until it returns false.
// It goes by frames, so a page that is not being drawn gains no time.
export function whileWatching(look) {
  let watching = false;
  function frame(before) {
    const now = performance.now();
    watching = look(Math.min(now - before, 150));
    if (watching) setTimeout(() => requestAnimationFrame(() => frame(now)), 40);
  }
  return () => (watching ? look(0) : frame(performance.now()));
}
