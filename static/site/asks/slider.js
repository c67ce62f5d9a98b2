// A native range input that holds no answer until someone gives it one, and says that answer in words.

import { addStyle, makeId, parse, say } from "../dom.js";
import { describePercent } from "../screens/feedback.js";

const THUMB_PX = 28;
const TAP_PX = 4;

const MARKUP = `
<div class="slider">
  <output aria-hidden="true" data-part="reading"></output>
  <div class="track" data-part="track">
    <input type="range" name="fake_percent" min="0" max="100" step="1" value="50" data-part="input">
  </div>
  <p class="anchors" data-part="anchors"><span></span><span></span><span></span></p>
</div>`;
const PIN = `<span class="pin" aria-hidden="true"><span data-part="name"></span></span>`;

export default function slider(ask, context) {
  const control = new Slider(ask, context);
  const { advice } = context.step;
  if (ask.previous != null) control.pin("you", say("you"), ask.previous);
  if (advice?.fake_percent != null)
    control.pin("model", say(advice.source ? "advice" : "model"), advice.fake_percent);
  return control;
}

class Slider {
  #pins = {};
  #describe;

  constructor(ask, { value, onChange, labelId, errorId }) {
    Object.assign(this, parse(MARKUP));
    const hasOwnWords = ask.low_label || ask.high_label;
    this.#describe = hasOwnWords ? (percent) => say("likelyFake", { percent }) : describePercent;
    const anchors = [
      ask.low_label || describePercent(0),
      hasOwnWords ? "" : say("even"),
      ask.high_label || describePercent(100),
    ];
    anchors.forEach((words, index) => (this.anchors.children[index].textContent = words));
    if (ask.label) this.input.setAttribute("aria-labelledby", labelId);
    else this.input.setAttribute("aria-label", say("confidence"));
    this.input.setAttribute("aria-describedby", `${(this.anchors.id = makeId())} ${errorId}`);
    const choose = (chosen) => {
      this.show(chosen);
      onChange();
    };
    for (const type of ["input", "change", "click"])
      this.input.addEventListener(type, () => choose(this.value));
    // The space bar takes the value as it stands, which is how a keyboard gives 50.
    this.input.addEventListener("keydown", (event) => {
      if (event.key !== " ") return;
      event.preventDefault();
      choose(this.value);
    });
    this.#onTap(choose);
    this.show(value);
  }

  get value() {
    return this.input.valueAsNumber;
  }

  read() {
    return this.root.classList.contains("untouched") ? null : this.value;
  }

  isUndecided(value) {
    return value === 50;
  }

  recap(value) {
    this.show(value);
    this.pin("you", say("you"), value);
  }

  show(value) {
    const isUntouched = value === null;
    this.input.value = value ?? 50;
    this.reading.textContent = isUntouched ? say("untouched") : this.#describe(this.value);
    this.input.setAttribute("aria-valuetext", this.reading.textContent);
    this.root.classList.toggle("untouched", isUntouched);
  }

  /** Mark on the scale what "you" or the "model" said. */
  pin(judge, words, fakePercent) {
    const { root, name } = (this.#pins[judge] ??= parse(PIN));
    root.classList.add(judge);
    root.style.setProperty("--at", fakePercent / 100);
    name.textContent = words;
    this.track.append(root);
  }

  /** A tap on the thumb keeps its value exactly, which no finger could aim for. iOS ignores taps elsewhere. */
  #onTap(choose) {
    let press = null;
    this.input.addEventListener("pointerdown", ({ clientX, button }) => {
      press = button === 0 && this.input.matches(":enabled") ? { clientX, value: this.value } : null;
    });
    // Not on click, which a touched slider never sends.
    this.input.addEventListener("pointerup", ({ clientX }) => {
      const isTap = press && Math.abs(clientX - press.clientX) <= TAP_PX;
      if (press) choose(isTap ? this.#readTap(press) : this.value);
      press = null;
    });
  }

  #readTap({ clientX, value }) {
    const box = this.input.getBoundingClientRect();
    const pxPerStep = ((box.width - THUMB_PX) / 100) * (document.dir === "rtl" ? -1 : 1);
    const tapped = 50 + (clientX - box.left - box.width / 2) / pxPerStep;
    return Math.abs((tapped - value) * pxPerStep) <= THUMB_PX / 2 ? value : Math.round(tapped);
  }
}

const THUMB = `
  box-sizing: border-box;
  width: var(--thumb);
  height: var(--thumb);
  border: 3px solid var(--accent);
  border-radius: 50%;
  background: var(--thumb-fill);
  appearance: none;`;

addStyle(`
.slider {
  display: grid;
  grid-template-columns: minmax(0, 1fr);
  --thumb: ${THUMB_PX}px;
  --thumb-fill: var(--accent);
}
.slider output {
  font-size: clamp(0.875rem, 4vw, 1.05rem);
  font-weight: 600;
}
.untouched {
  --thumb-fill: var(--card);
}
.untouched output {
  color: var(--soft-ink);
  font-weight: 400;
}

.track {
  position: relative;
  margin-block: 1.1rem 0.9rem;
}
/* The line, with a tick at its centre. Neither end is coloured, so neither looks like the answer to give. */
.track::before,
.track::after {
  content: "";
  position: absolute;
  border-radius: 2px;
  background: var(--edge);
}
.track::before {
  inset: calc(50% - 2px) calc(var(--thumb) / 2);
}
.track::after {
  inset: calc(50% - 8px) calc(50% - 1px);
}

.track input {
  position: relative;
  z-index: 1;
  display: block;
  width: 100%;
  height: 2.75rem;
  border-radius: 1.5rem;
  background: none;
  outline-offset: -3px;
  appearance: none;
  cursor: pointer;
  touch-action: pan-y;
}
.track input:disabled {
  cursor: default;
  --thumb-fill: var(--edge);
}
/* A browser drops the whole of a rule that names the other one's thumb. */
.track ::-webkit-slider-thumb { ${THUMB} }
.track ::-moz-range-thumb { ${THUMB} }
.told .track input {
  --thumb-fill: var(--accent);
}

.anchors {
  display: grid;
  grid-template-columns: repeat(3, 1fr);
  overflow-wrap: anywhere;
  gap: clamp(0.4rem, 2vmin, 1.25rem);
  color: var(--soft-ink);
  font-size: clamp(0.75rem, 1.7vmin, 0.875rem);
  text-wrap: balance;
  line-height: 1.25;
}
.anchors :first-child {
  text-align: start;
}
.anchors :last-child {
  text-align: end;
}

/* A pin is a stem on the line, with its name at the far end: the model's above, the participant's below. */
.pin {
  position: absolute;
  inset-inline-start: calc(var(--thumb) / 2 + (100% - var(--thumb)) * var(--at) - 1.5px);
  display: flex;
  justify-content: center;
  width: 3px;
  height: 2.2rem;
  background: currentcolor;
}
.pin span {
  padding: 0 0.4rem;
  border-radius: 0.3rem;
  background: var(--colour);
  color: var(--paper);
  font-size: 0.75rem;
  font-weight: 700;
  line-height: 1.05rem;
  white-space: nowrap;
  /* Toward the middle, so that at either end it stays on the screen. */
  translate: calc((0.5 - var(--at)) * var(--lean, 50%));
}
[dir="rtl"] .pin {
  --lean: -50%;
}
.pin.model {
  bottom: 50%;
  align-items: start;
  height: 2.3rem;
  color: var(--colour);
  --colour: var(--model);
}
.pin.you {
  top: 50%;
  align-items: end;
  height: 2.1rem;
  color: var(--colour);
  --colour: var(--accent);
}

@media (forced-colors: active) {
  .track::before,
  .track::after,
  .pin {
    background: CanvasText;
  }
}

@media (orientation: portrait) and (max-height: 50rem) and (max-width: 36rem) {
  .crowded .panel,
  .aided + .panel {
    position: relative;

    & .slider output { font-size: 0.8rem; line-height: 1.1; }
    /* A lone slider's reading shares the button's line. */
    &:has(.field:only-child .slider) :is(.send, .next) {
      width: 50%;
      margin-inline-start: 50%;
      padding-inline: 0.25rem;
      font-size: 0.875rem;
    }
    & .field:only-child .slider output {
      position: absolute;
      inset-inline-start: 0;
      bottom: 0;
      display: grid;
      align-items: center;
      width: 48%;
      min-height: 2.25rem;
      text-align: start;
    }
    & .track { margin-block: 0.85rem 0.7rem; }
    & .track input { height: 2rem; }
    & .anchors {
      grid-template-columns: 4fr 3fr 4fr;
      gap: 0.2rem;
      margin-inline: -8px;
      font-size: 0.6875rem;
      letter-spacing: -0.02em;
      line-height: 1.1;
    }
    & .pin.model { height: 1.8rem; }
    & .pin.you { height: 1.65rem; }
    & .pin span { font-size: 0.6875rem; line-height: 0.8rem; }
  }
}
@media (min-aspect-ratio: 7/5) and (max-height: 30rem) {
  .slider output { font-size: 0.8rem; line-height: 1.6; }
  .track input { height: 2.25rem; }
  .anchors { grid-template-columns: 5fr 4fr 5fr; gap: 0.2rem; font-size: 0.6875rem; }
}`);
