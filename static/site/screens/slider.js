// A native range input that holds no answer until someone gives it one, and says that answer in words.

import { build, say } from "../dom.js";

// As in the style sheet.
const THUMB_PX = 28;
const TAP_PX = 4;

export function describe(fakePercent) {
  if (fakePercent === 50) return say("even");
  return fakePercent > 50
    ? say("fake", { percent: fakePercent })
    : say("real", { percent: 100 - fakePercent });
}

export class Slider {
  #pins = {};

  constructor(value, onChange) {
    Object.assign(this, build("slider"));
    const choose = (chosen) => {
      this.show(chosen);
      onChange(this.value);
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

  show(value) {
    const isUntouched = value === undefined;
    this.input.value = value ?? 50;
    this.reading.textContent = isUntouched ? say("untouched") : describe(this.value);
    this.input.setAttribute("aria-valuetext", this.reading.textContent);
    this.root.classList.toggle("untouched", isUntouched);
    this.send.disabled = isUntouched;
  }

  /** Mark on the scale what "you" or the "model" said. */
  pin(judge, fakePercent) {
    const { root, name } = (this.#pins[judge] ??= build("pin"));
    root.classList.add(judge);
    root.style.setProperty("--at", fakePercent / 100);
    name.textContent = say(judge);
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
