// For `sim --watch`: reloads the page when there is a newer run, and keeps the arena's zoom.
"use strict";

(async (version) => {
  const view = typeof replay === "undefined" ? null : replay.arena.view;
  if (view && sessionStorage.zoom) view.show(JSON.parse(sessionStorage.zoom));
  try {
    for (;;) {
      const [newest, playing] = (await (await fetch("version", { cache: "no-store" })).text()).split(" ");
      if (newest !== version) break;
      document.getElementById("playing").className = playing ? "now" : "";
      await new Promise((wake) => setTimeout(wake, 100));
    }
    if (view) sessionStorage.zoom = JSON.stringify(view.zoom);
    location.reload();
  } catch {
    document.getElementById("playing").className = "";
    document.getElementById("error").textContent = "sim --watch has stopped, so this page no longer follows your files.";
  }
})(document.currentScript.dataset.version);
