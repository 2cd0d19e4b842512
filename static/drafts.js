// What has been typed on cards and not sent. It is kept for the tab, so it outlasts going to another page.

const keyOf = (boxID) => `draft:${boxID}`;

export const drafts = {
  get: (boxID) => sessionStorage.getItem(keyOf(boxID)) ?? "",
  set: (boxID, text) => sessionStorage.setItem(keyOf(boxID), text),
  delete: (boxID) => sessionStorage.removeItem(keyOf(boxID)),
};

export const reasonIsWritten = "You have written a reason to refuse it. Send that, or clear it.";

// whyDraftIsInTheWay is for deciding a request away from its own card, which would leave the draft behind.
export function whyDraftIsInTheWay(request) {
  if (drafts.get(`reason-${request}`).trim()) return reasonIsWritten;
  if (drafts.get(`comment-${request}`).trim()) return "Leave your comment first, or clear it.";
}

// The next person at this tab is not to read them.
document.addEventListener("submit", ({ target }) => target.matches("[action='/sign-out']") && sessionStorage.clear());
