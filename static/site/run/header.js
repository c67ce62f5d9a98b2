// The bar at the top: how far along someone is, and their ways out.

import { build, byId, say, showWhen } from "../dom.js";
import { shutBriefly } from "../presses.js";

const siteName = byId("place").textContent;

export function showHeader(step, leave) {
  const { number: position = 0, total = 1 } = step.progress ?? {};
  const word = step.media?.length > 1 ? "pairPlace" : "place";
  byId("place").textContent = step.media
    ? say(word, { position, total, medium: step.media[0].medium })
    : siteName;
  Object.assign(byId("progress"), { hidden: !step.media, max: total, value: position });
  byId("finish").hidden = !step.may_finish;
  byId("withdraw").hidden = step.status === "withdrawn" || step.may_withdraw === false;
  for (const reason of ["finish", "withdraw"]) byId(reason).onclick = () => leave(reason);
}

/** Leaving cannot be undone, so ask first. Resolves with whether they are sure. */
export function confirmLeaving(reason, step) {
  const { root: dialog, controls, back, codeWarning } = build("leaving");
  showWhen(dialog, reason);
  const isOrganic = step.may_finish;
  const hasEndedWithoutCode = step.kind === "done" && !step.completion_code && !step.completion_link;
  if (isOrganic || hasEndedWithoutCode) codeWarning.hidden = true;
  document.body.append(dialog);
  dialog.showModal();
  shutBriefly(controls).then(() => back.focus());
  return new Promise((resolve) => {
    dialog.addEventListener("close", () => {
      dialog.remove();
      shutBriefly(byId("screen"));
      resolve(dialog.returnValue === "confirm");
    });
  });
}
