// One button moves the sound from video to video, then turns it off. At most one is ever audible.

import { say } from "../dom.js";

const PAIR_WORDS = [
  ["soundLeft", "soundTop"],
  ["soundRight", "soundBottom"],
];

// Someone who turns the sound off means it for the following trials too.
let wantsSound = true;

/** `mode` is "on", "offered" (silent until asked for) or "off". */
export function setUpSound({ sound: button, abreast, stacked }, reel, mode) {
  const { videos } = reel;
  let audible = mode === "on" && wantsSound ? 0 : videos.length;
  const apply = () => {
    videos.forEach((video, index) => (video.muted = index !== audible));
    const word = videos[audible] ? "soundOn" : "soundOff";
    const words = (videos.length > 1 && PAIR_WORDS[audible]) || [word, word];
    [abreast.textContent, stacked.textContent] = words.map((each) => say(each));
  };
  apply();
  if (mode === "off") return;
  button.onclick = () => {
    audible = (audible + 1) % (videos.length + 1);
    if (mode === "on") wantsSound = audible < videos.length;
    apply();
  };
  videos[0].addEventListener("timeupdate", () => (button.hidden &&= !reel.hasSound));
}
