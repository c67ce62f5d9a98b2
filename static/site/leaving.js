import { build, showWhen } from "./dom.js";

/** Leaving cannot be undone, so ask first. Resolves with whether they are sure. */
export function confirmLeaving(reason) {
  const { root: dialog } = build("leaving");
  showWhen(dialog, reason);
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.addEventListener("close", () => {
      dialog.remove();
      resolve(dialog.returnValue === "confirm");
    });
  });
}
