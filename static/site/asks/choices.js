import { parse, say } from "../dom.js";
import { buildList } from "../screens/options.js";

export default function choices(ask, context) {
  const { root, hint } = parse(`<div><p class="small hint" data-part="hint"></p></div>`);
  const list = buildList(ask.options, context, true);
  const { fewest, most } = ask;
  const rule = say(nameRule(ask), ask);
  hint.textContent = rule;
  root.append(list.root);
  function check() {
    const count = list.read()?.length;
    return count < fewest || count > most ? rule : "";
  }
  return { root, read: () => list.read() ?? (ask.required && !fewest ? [] : null), check };
}

function nameRule({ fewest, most, options }) {
  if (fewest <= 1 && most >= options.length) return "chooseAny";
  if (fewest === most) return "chooseExactly";
  return fewest ? "chooseBetween" : "chooseAtMost";
}
