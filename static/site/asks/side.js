import { SIDES } from "../player/player.js";
import { buildRow } from "../screens/options.js";
import { nameSide } from "../screens/feedback.js";

export default function side(ask, context) {
  const options = SIDES.map((value) => ({ value, label: nameSide(value, context.player) }));
  const row = buildRow(options, context, "choice");
  // The left stimulus is on the left in any language.
  row.root.dir = "ltr";
  return { ...row, isUndecided: () => false };
}
