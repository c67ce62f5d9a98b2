// Safari allows sound element by element, and only from a tap. So a few elements are allowed at the first tap,
// and are used over and over.

const STOCK = { video: 8, audio: 6 };

const spare = { video: [], audio: [] };
const unallowed = new Set();

function make(tag) {
  const element = Object.assign(document.createElement(tag), { preload: "auto", tabIndex: -1 });
  for (const name of ["playsinline", "disablepictureinpicture", "disableremoteplayback"]) {
    element.setAttribute(name, "");
  }
  element.setAttribute("controlslist", "nodownload nofullscreen noremoteplayback noplaybackrate");
  unallowed.add(element);
  return element;
}

/** An empty "video" or "audio" element. */
export const borrowElement = (tag) => spare[tag].shift() ?? make(tag);

export function returnElement(element) {
  // Phones have few decoders, and only this frees one.
  element.removeAttribute("src");
  element.load();
  Object.assign(element, { muted: false, volume: 1 });
  spare[element.localName].push(element);
}

function allowSound(event) {
  if (!event.isTrusted) return;
  for (const element of unallowed) {
    const wasAtRest = element.paused;
    element.play().catch(() => {});
    if (wasAtRest) element.pause();
  }
  unallowed.clear();
}

for (const [tag, count] of Object.entries(STOCK)) spare[tag] = Array.from({ length: count }, () => make(tag));
addEventListener("click", allowSound, true);
