// The one line that tells people about their connection.

import { byId, say } from "./dom.js";

const BRIEF_MS = 6000;
let timer;

export function showNotice(word) {
  clearTimeout(timer);
  byId("notice").textContent = word ? say(word) : "";
}

export function showBriefNotice(word) {
  showNotice(word);
  timer = setTimeout(showNotice, BRIEF_MS);
}
