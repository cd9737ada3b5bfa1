// Keeps a page up to date. Every page is complete without this script.
// An element with an id and `data-live` is refilled from a fresh copy of the page, every that many seconds.
"use strict";

(() => {
  const parts = (page) => [...page.querySelectorAll("[data-live]")];
  const seen = new Map(parts(document).map((part) => [part.id, part.innerHTML]));

  // Refilling would take away the focus or the selection.
  function isInUse(part) {
    const selection = getSelection();
    const active = document.activeElement;
    const isTyping = part.contains(active) && active.matches(":focus-visible:not(.finder)");
    return isTyping || (!selection.isCollapsed && part.contains(selection.anchorNode));
  }

  function refill(part, fresh) {
    const all = (selector) => [...part.querySelectorAll(selector)];
    const scrolls = all(".scroll").map((box) => [box.scrollLeft, box.scrollTop]);
    const toggled = new Map(all("details[id]").map((box) => [box.id, box.open]));
    const sorts = all("th[data-sort]").map((header) => header.getAttribute("aria-sort"));
    const finder = part.querySelector(".finder");
    const wasFinding = finder === document.activeElement;

    part.replaceChildren(...fresh.childNodes);
    if (part.matches("main")) document.dispatchEvent(new Event("refreshed"));

    all("details[id]").forEach((box) => (box.open = toggled.get(box.id) ?? box.open));
    all("th[data-sort]").forEach((header, index) => {
      for (let click = 0; click < 2 && sorts[index] && header.getAttribute("aria-sort") !== sorts[index]; click++) {
        header.querySelector("button")?.click();
      }
    });
    const freshFinder = part.querySelector(".finder");
    if (finder && freshFinder) {
      freshFinder.value = finder.value;
      freshFinder.dispatchEvent(new Event("input"));
      if (wasFinding) freshFinder.focus({ preventScroll: true });
    }
    all(".scroll").forEach((box, index) => box.scrollTo(...(scrolls[index] ?? [0, 0])));
  }

  async function refresh() {
    const response = await fetch(location.href, { cache: "no-cache" });
    if (response.status === 401) return false;
    if (!response.ok) return true;
    for (const fresh of parts(new DOMParser().parseFromString(await response.text(), "text/html"))) {
      const part = document.getElementById(fresh.id);
      if (!part || seen.get(part.id) === fresh.innerHTML || isInUse(part)) continue;
      seen.set(part.id, fresh.innerHTML);
      part.dataset.live = fresh.dataset.live;
      refill(part, fresh);
    }
    return true;
  }

  async function follow() {
    do {
      const seconds = Math.min(...parts(document).map((part) => Number(part.dataset.live)));
      await new Promise((resolve) => setTimeout(resolve, 1000 * seconds));
    } while (document.hidden || (await refresh().catch(() => true))); // the server may be restarting
  }

  if (seen.size) follow();
})();
