// A closer look, where the study allows it. The browser's own full screen would bring its own controls.

import { say } from "../dom.js";

/** Makes the button switch the player between its place and the whole window, at twice the size that fits. */
export function setUpEnlarging({ root, stage, enlarge, enlargeWord }, { onEnlarge, signal }) {
  const set = (isEnlarged) => {
    root.classList.toggle("enlarged", isEnlarged);
    enlargeWord.textContent = say(isEnlarged ? "shrink" : "enlarge");
    if (!isEnlarged) return stage.removeAttribute("tabindex");
    // The arrow keys then move about the picture.
    stage.tabIndex = 0;
    stage.scrollTo(
      (stage.scrollWidth - stage.clientWidth) / 2,
      (stage.scrollHeight - stage.clientHeight) / 2,
    );
    onEnlarge();
  };
  set(false);
  root.classList.add("enlargeable");
  enlarge.hidden = false;
  enlarge.onclick = () => set(!root.classList.contains("enlarged"));
  const closeOnLeaving = ({ type, key, target }) => {
    if (type === "keydown" ? key === "Escape" : !root.contains(target)) set(false);
  };
  for (const type of ["keydown", "focusin"]) addEventListener(type, closeOnLeaving, { signal });
  signal.addEventListener("abort", () => set(false));
}
