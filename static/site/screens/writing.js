import { build, say } from "../dom.js";
import { showBriefNotice } from "../notice.js";
import { showSheet } from "./sheet.js";

export function showWriting(step, turn) {
  const { root, text, length } = build("writing");
  const sheet = showSheet(step, turn, [root], () => ({ text: text.value }));
  const checkLength = () => {
    // By code point, as the server counts.
    const count = step.min_characters - [...text.value.trim()].length;
    sheet.send.disabled = count > 0;
    length.textContent = count > 0 && step.min_characters > 1 ? say("tooShort", { count }) : "";
  };
  text.maxLength = step.max_characters;
  text.value = turn.draft ?? "";
  text.addEventListener("input", () => {
    turn.keepDraft(text.value);
    checkLength();
  });
  checkLength();
  if (turn.draft) showBriefNotice("restored");
  return sheet;
}
