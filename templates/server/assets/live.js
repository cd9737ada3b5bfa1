// Keeps the whole of a page as a fresh load would show it, or says that it cannot. Every page is complete without this.
//
//   <main data-live="3">     asks for the page again every so many seconds. Any element may give a shorter time.
//   <p data-kept>            stays as it is.
//   <meta name="address">    is where a page that answers a form can be had again, without sending the form again.
"use strict";

document.addEventListener("readystatechange", () => {
  // The page is parsed, and no deferred script has changed it yet.
  const address = document.querySelector("meta[name=address]");
  if (address) history.replaceState(null, "", address.content);
  if (!document.querySelector("[data-live]")) return;

  const QUIET_SECONDS = 10; // after a form is sent, so that a second tap sends the very same
  const PATIENCE_SECONDS = 15;
  const FOCUSABLE = "a[href], button, input, select, summary, [tabindex]";

  const withoutNoscript = (page) => (page.querySelectorAll("noscript").forEach((it) => it.remove()), page);

  // A twin pairs a node with what the server last sent for it. Only what the server changes is changed, so
  // whatever the reader has typed, chosen, opened or scrolled stays.
  function twinOf(node, sent) {
    return { node, sent, children: [...sent.childNodes].map((child, at) => twinOf(node.childNodes[at], child)) };
  }
  const copyOf = (sent) => twinOf(document.importNode(sent, true), sent);
  const body = twinOf(withoutNoscript(document).body, document.body.cloneNode(true));

  function kindOf(node) {
    if (node.nodeType !== Node.ELEMENT_NODE) return node.nodeName;
    const value = node.matches("option, button") ? node.getAttribute("value") : "";
    return [node.nodeName, node.id || node.classList[0], node.getAttribute("name"), value].join(" ");
  }

  function patch(twin, fresh) {
    const { node, sent } = twin;
    if (sent.isEqualNode(fresh)) return twin;
    if (fresh.nodeType !== Node.ELEMENT_NODE) {
      node.data = fresh.data;
      return { ...twin, sent: fresh };
    }
    if (fresh.matches("table")) return replaceTable(node, copyOf(fresh));
    for (const name of sent.getAttributeNames()) if (!fresh.hasAttribute(name)) node.removeAttribute(name);
    for (const { name, value } of fresh.attributes) if (sent.getAttribute(name) !== value) node.setAttribute(name, value);
    if (fresh.matches("textarea")) {
      // Code that was refused is on no other page.
      if (!document.querySelector("[data-kept]")) node.dispatchEvent(new CustomEvent("renewed", { detail: fresh.defaultValue, bubbles: true }));
      return { ...twin, sent: fresh };
    }
    return { node, sent: fresh, children: patchChildren(twin, [...fresh.childNodes]) };
  }

  function patchChildren({ node, children }, fresh) {
    if (children.length === fresh.length && children.every((child, at) => kindOf(child.sent) === kindOf(fresh[at]))) {
      return children.map((child, at) => patch(child, fresh[at]));
    }
    const spare = children.filter((child) => child.sent.nodeType === Node.ELEMENT_NODE);
    const matched = fresh.map((each) => {
      const at = spare.findIndex((child) => kindOf(child.sent) === kindOf(each));
      return at < 0 ? null : spare.splice(at, 1)[0];
    });
    for (const child of children) {
      if (!matched.includes(child) && !child.node.matches?.("[data-kept]")) outermost(child.node, node).remove();
    }
    // An element that is moved loses the focus, so those that stay are left where they are.
    const twins = fresh.map((each, at) => (matched[at] ? patch(matched[at], each) : copyOf(each)));
    let next = node.firstChild;
    twins.forEach((twin, at) => {
      const placed = outermost(twin.node, node);
      const isInOrder = matched[at] && next && !(placed.compareDocumentPosition(next) & Node.DOCUMENT_POSITION_FOLLOWING);
      if (isInOrder) next = placed.nextSibling;
      else node.insertBefore(placed, next);
    });
    return twins;
  }

  // A script may have wrapped the node.
  const outermost = (node, parent) => (node.parentNode && node.parentNode !== parent ? outermost(node.parentNode, parent) : node);

  // Its rows may have been sorted, so it is put in whole, and sorted again once the page has been set up.
  let afterwards = [];
  function replaceTable(table, twin) {
    const focusable = (within) => [...within.querySelectorAll(FOCUSABLE)];
    const nameOf = (it) => it.getAttribute("href") ?? it.getAttribute("aria-label") ?? it.textContent;
    const sorts = [...table.querySelectorAll("th[data-sort]")].map((header) => header.getAttribute("aria-sort"));
    const active = document.activeElement;
    const place = focusable(table).indexOf(active);
    afterwards.push(() => {
      twin.node.querySelectorAll("th[data-sort]").forEach((header, at) => {
        for (let click = 0; click < 2 && sorts[at] && header.getAttribute("aria-sort") !== sorts[at]; click++) {
          header.querySelector("button")?.click();
        }
      });
      if (place < 0) return;
      const all = focusable(twin.node);
      const same = [all[place], ...all].find((it) => it && nameOf(it) === nameOf(active));
      (same ?? twin.node.closest("[tabindex]"))?.focus({ preventScroll: true });
    });
    table.replaceWith(twin.node);
    return twin;
  }

  function show(page) {
    document.title = page.title;
    if (body.sent.isEqualNode(withoutNoscript(page).body)) return;
    Object.assign(body, patch(body, page.body));
    document.dispatchEvent(new Event("refreshed"));
    for (const step of afterwards.splice(0)) step();
    document.querySelector(".finder")?.dispatchEvent(new Event("input"));
  }

  const banner = Object.assign(document.createElement("p"), { id: "stale", className: "notice stale" });
  banner.setAttribute("role", "alert");
  let shownAt = new Date();

  function say(why) {
    if (!why) return banner.remove();
    const text = `${why} This page is as it was at ${shownAt.toLocaleTimeString([], { timeStyle: "short" })}.`;
    if (banner.textContent !== text) banner.textContent = text;
    if (!banner.isConnected) document.body.prepend(banner);
  }

  let quietUntil = 0;
  const keepQuiet = (seconds) => () => (quietUntil = Date.now() + 1000 * seconds);
  document.addEventListener("submit", keepQuiet(QUIET_SECONDS));
  document.addEventListener("pointerdown", () => Date.now() > quietUntil && keepQuiet(0.5)()); // or a tap could miss
  addEventListener("pageshow", keepQuiet(0));

  // Return why the page is not up to date, if it is not.
  async function refresh() {
    const response = await fetch(location.href, { cache: "no-cache", signal: AbortSignal.timeout(1000 * PATIENCE_SECONDS) });
    if (response.status === 401) return "You are signed out. Open your personal link to sign in again.";
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    if (!(response.ok || response.status === 404) || !page.querySelector("main#main")) throw new Error(response.statusText);
    const selection = getSelection();
    const isCopying = !selection.isCollapsed && selection.anchorNode.parentElement?.closest("table");
    if (isCopying && !body.sent.isEqualNode(withoutNoscript(page).body)) return "Updates wait while text in a table is selected.";
    while (Date.now() < quietUntil) await sleep(0.1);
    show(page);
    shownAt = new Date();
  }

  // A hidden page rests, and catches up as soon as it is seen again.
  let wake;
  const sleep = (seconds) => new Promise((resolve) => setTimeout(resolve, 1000 * seconds));
  document.addEventListener("visibilitychange", () => document.hidden || wake?.());

  async function follow() {
    for (let seconds; ; ) {
      const asked = [...document.querySelectorAll("[data-live]")].map((part) => Number(part.dataset.live));
      seconds = asked.length ? Math.min(...asked) : seconds; // a page that has gone may come back
      await Promise.race([sleep(seconds), new Promise((resolve) => (wake = resolve))]);
      if (!document.hidden) say(await refresh().catch(() => "The server does not answer, and is being tried again."));
    }
  }

  follow();
}, { once: true });
