import { build } from "../dom.js";
import { Player } from "../player/player.js";
import { showSheet } from "./sheet.js";

export function showPage(step, turn) {
  return showSheet(step, turn, (step.examples ?? []).map(buildExample), () => ({}));
}

function buildExample(example) {
  const { root, caption } = build("example");
  caption.textContent = example.caption;
  root.append(new Player([example.url], { sound: "offered" }).parts.root);
  return root;
}
