// A set's pages: playing a clip's renditions together, and showing clips as they become ready.

function playTogether(button) {
  const videos = [...button.closest(".df-clip").querySelectorAll("video")];
  const wasPlaying = videos.some((video) => !video.paused);
  const time = videos[0].ended ? 0 : videos[0].currentTime;
  document.querySelectorAll("video").forEach((video) => video.pause());
  for (const video of videos) {
    video.currentTime = time;
    if (!wasPlaying) video.play();
  }
}

function labelButton({ target }) {
  const clip = target.closest(".df-clip");
  const isPlaying = [...clip.querySelectorAll("video")].some((video) => !video.paused);
  clip.querySelector("[data-play]").textContent = isPlaying ? "Pause all" : "Play all";
}

// The server would refuse these with a bare error, and only after the whole upload.
function limitFiles({ target }) {
  const limit = target.dataset.maxFiles;
  if (limit) target.setCustomValidity(target.files.length > limit ? `Zip them: the limit is ${limit} files.` : "");
}

function reloadWhenFinished(page) {
  new MutationObserver(() => {
    const isWatching = [...page.querySelectorAll("video")].some((video) => !video.paused);
    if (!page.querySelector("[data-refresh]") && !isWatching) location.reload();
  }).observe(page, { childList: true });
}

document.addEventListener("click", ({ target }) => target.matches("[data-play]") && playTogether(target));
document.addEventListener("play", labelButton, true);
document.addEventListener("pause", labelButton, true);
document.addEventListener("change", limitFiles);
reloadWhenFinished(document.querySelector(".df-page"));
