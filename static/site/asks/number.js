// A text box, since a number box changes under the mouse wheel and hides what it could not read.

import { addStyle, makeId, parse, say } from "../dom.js";

const MARKUP = `
<p class="number">
  <input type="text" size="8" maxlength="30" autocomplete="off" data-part="input"><span data-part="unit"></span>
</p>`;
// The zeros of the Arabic, Persian, Devanagari, Bengali and Thai digits.
const ZEROS = [0x660, 0x6f0, 0x966, 0x9e6, 0xe50];

addStyle(`
.number { display: flex; flex-wrap: wrap; align-items: center; gap: 0.6rem; }
.number input { width: 8rem; }
.panel .number { justify-content: center; }`);

export default function number(ask, context) {
  const { root, input, unit } = parse(MARKUP);
  const { min, max } = ask;
  Object.assign(unit, { id: makeId(), textContent: ask.unit });
  // A phone's number pad has no minus sign.
  if (min !== null && min >= 0) input.inputMode = ask.decimals ? "decimal" : "numeric";
  input.value = context.value ?? "";
  input.setAttribute("aria-labelledby", context.labelId);
  input.setAttribute("aria-describedby", `${unit.id} ${context.errorId}`);
  input.oninput = context.onChange;

  const read = () => parseNumber(input.value, ask.decimals);
  function check() {
    const value = read();
    if (value === null) return input.value.trim() && say(ask.decimals ? "needsNumber" : "needsWholeNumber");
    if (value >= (min ?? -Infinity) && value <= (max ?? Infinity)) return "";
    if (max === null) return say("atLeast", ask);
    return say(min === null ? "atMost" : "between", ask);
  }
  return { root, read, check, draft: () => input.value.trim() };
}

/** Null for anything that could be read in two ways, such as 1,000. */
function parseNumber(typed, mayHaveDecimals) {
  const text = [...typed.normalize("NFKC").trim()].map(toPlain).join("");
  if (/^[+-]?\d+$/.test(text)) return Number(text);
  const isDecimal = /^[+-]?\d*[.,]\d+$/.test(text) && !/^[+-]?[1-9]\d{0,2},\d{3}$/.test(text);
  return mayHaveDecimals && isDecimal ? Number(text.replace(",", ".")) : null;
}

function toPlain(character) {
  const code = character.codePointAt(0);
  const zero = ZEROS.find((each) => code >= each && code <= each + 9);
  return zero ? code - zero : ({ "−": "-", "٫": "." }[character] ?? character);
}
