// One button moves the sound from video to video, then turns it off. At most one is ever audible.

import { say } from "../dom.js";
import { hasSound } from "./reel.js";

const PAIR_WORDS = [
  ["soundLeft", "soundTop"],
  ["soundRight", "soundBottom"],
];

// A muted video runs on another clock than one that is heard, and in Firefox shows more frames. So the silent
// half of a pair is turned down by 100 dB instead. iPhones ignore `volume`, so in WebKit it stays muted.
const INAUDIBLE = 1e-5;
const HAS_VOLUME = !navigator.vendor.startsWith("Apple");

// Someone who turns the sound off means it for the following trials too.
let wantsSound = true;

/** `mode` is "on", "offered" (silent until asked for) or "off". Videos that play in turn share one setting. */
export function setUpSound({ sound: button, abreast, stacked }, videos, { mode, inTurn, signal }) {
  const groups = inTurn ? [videos] : videos.map((video) => [video]);
  let audible = mode === "on" && wantsSound ? 0 : groups.length;
  const apply = () => {
    for (const video of videos) {
      const isHeard = groups[audible]?.includes(video);
      video.volume = isHeard ? 1 : INAUDIBLE;
      video.muted = !groups[audible] || (!isHeard && !HAS_VOLUME);
    }
    const word = groups[audible] ? "soundOn" : "soundOff";
    const words = (groups.length > 1 && PAIR_WORDS[audible]) || [word, word];
    [abreast.textContent, stacked.textContent] = words.map((each) => say(each));
  };
  apply();
  if (mode === "off") return;
  button.onclick = () => {
    audible = (audible + 1) % (groups.length + 1);
    if (mode === "on") wantsSound = audible < groups.length;
    apply();
  };
  const offer = () => (button.hidden &&= !videos.some(hasSound));
  offer();
  // Some engines know of a sound track only once it plays.
  for (const type of ["playing", "timeupdate"]) videos[0].addEventListener(type, offer, { signal });
}
