import { build } from "../dom.js";
import { showSheet } from "./sheet.js";

const SCALE_POINTS = { fewest: 4, most: 11 };

export function showQuestion(step, turn) {
  const { root } = build("options");
  const asScale = isScale(step.options);
  root.classList.toggle("scale", asScale);
  root.append(...step.options.map((option) => buildOption(option, asScale, turn.draft)));
  const readChoice = () => root.querySelector(":checked")?.value;
  const sheet = showSheet(step, turn, [root], () => ({ value: readChoice() }));
  sheet.send.disabled = !readChoice();
  root.addEventListener("change", () => {
    turn.keepDraft(readChoice());
    sheet.send.disabled = false;
  });
  return sheet;
}

/** Numbers in a row, with words at the ends at most. */
function isScale(options) {
  const fits = options.length >= SCALE_POINTS.fewest && options.length <= SCALE_POINTS.most;
  const areNumbers = options.every((option) => typeof option.value === "number");
  return fits && areNumbers && options.slice(1, -1).every(isBareNumber);
}

const isBareNumber = (option) => option.label === String(option.value);

function buildOption(option, asScale, chosen) {
  const { root, radio, number, label } = build("option");
  radio.value = option.value;
  radio.checked = radio.value === chosen;
  if (asScale) number.textContent = option.value;
  if (!asScale || !isBareNumber(option)) label.textContent = option.label;
  return root;
}
