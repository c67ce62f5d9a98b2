// The bar at the top: how far along someone is, and their ways out.

import { byId, say } from "./dom.js";

const siteName = byId("place").textContent;

export function showHeader(step, leave) {
  const isTrial = Boolean(step.videos);
  byId("place").textContent = isTrial ? say(step.kind === "pair" ? "pairPlace" : "place", step) : siteName;
  Object.assign(byId("progress"), { hidden: !isTrial, max: step.total ?? 1, value: step.position ?? 0 });
  byId("finish").hidden = !step.may_finish;
  byId("withdraw").hidden = step.status === "withdrawn";
  for (const reason of ["finish", "withdraw"]) byId(reason).onclick = () => leave(reason);
}
