import { build, display, onSubmit } from "../dom.js";

/** Show a step's title and text, then `body`, then a button that sends what `readAnswer` returns. */
export function showSheet(step, turn, body, readAnswer) {
  const sheet = build("sheet");
  if (step.title) sheet.title.textContent = step.title;
  // The server renders this from Markdown, with any HTML in it escaped.
  sheet.text.innerHTML = step.html;
  sheet.body.append(...body);
  onSubmit(sheet.root, () => turn.submit(readAnswer()));
  display(sheet.root);
  return { send: sheet.send, setBusy: (isBusy) => (sheet.root.querySelector("fieldset").disabled = isBusy) };
}
