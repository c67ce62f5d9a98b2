// A set's pages: uploading a folder, playing a clip's renditions together, and showing each stimulus as it becomes ready.

const REFRESH_MS = 2000;

function playTogether(button) {
  const videos = [...button.closest(".df-clip").querySelectorAll("video")];
  const wasPlaying = videos.some((video) => !video.paused);
  const time = videos[0].ended ? 0 : videos[0].currentTime;
  document.querySelectorAll("video, audio").forEach((player) => player.pause());
  for (const video of videos) {
    video.currentTime = time;
    if (!wasPlaying) video.play();
  }
}

function labelButton({ target }) {
  const clip = target.closest(".df-clip");
  const button = clip.querySelector("[data-play]");
  const isPlaying = [...clip.querySelectorAll("video")].some((video) => !video.paused);
  if (button) button.textContent = isPlaying ? "Pause all" : "Play all";
}

// The server would refuse these with a bare error, and only after the whole upload.
function limitFiles({ target }) {
  const limit = target.dataset.maxFiles;
  if (limit) target.setCustomValidity(target.files.length > limit ? `Zip them: the limit is ${limit} files.` : "");
}

// One input takes either files or a folder, depending on what was pressed.
function chooseFolder(button) {
  const input = button.form.elements.clips;
  input.webkitdirectory = true;
  input.click();
}

function sendPaths({ target: form }) {
  if (!form.elements.paths) return;
  const paths = [...form.elements.clips.files].map((file) => file.webkitRelativePath);
  form.elements.paths.value = paths.some(Boolean) ? paths.join("\n") : "";
}

function handleClick({ target, isTrusted }) {
  if (target.matches("[data-play]")) playTogether(target);
  if (target.matches("[data-choose-folder]")) chooseFolder(target);
  if (target.matches("[type=file]") && isTrusted) target.webkitdirectory = false;
}

// A card that has not changed is left in place, so that whatever it is playing goes on.
function mergeCards(list, freshList) {
  const kept = (fresh) => [...list.children].find((old) => fresh.id && old.id === fresh.id && old.dataset.state === fresh.dataset.state);
  const cards = [...freshList.children].map((fresh) => kept(fresh) ?? fresh);
  [...list.children].filter((old) => !cards.includes(old)).forEach((old) => old.remove());
  cards.forEach((card, index) => list.children[index] === card || list.insertBefore(card, list.children[index] ?? null));
}

async function followWork() {
  while (document.querySelector("#summary[data-busy]")) {
    await new Promise((resolve) => setTimeout(resolve, REFRESH_MS));
    if (document.hidden) continue;
    const html = await fetch(location.href).then((reply) => reply.text()).catch(() => null);
    if (html === null) continue;
    const fresh = new DOMParser().parseFromString(html, "text/html");
    // The login has ended, or the set is gone. The page itself will say which.
    if (!fresh.getElementById("summary")) return location.reload();
    for (const id of ["summary", "filters", "pages"]) document.getElementById(id).replaceWith(fresh.getElementById(id));
    mergeCards(document.getElementById("clips"), fresh.getElementById("clips"));
  }
}

document.addEventListener("click", handleClick);
document.addEventListener("play", labelButton, true);
document.addEventListener("pause", labelButton, true);
document.addEventListener("change", limitFiles);
document.addEventListener("submit", sendPaths);
followWork();
