// What the playground's two halves share: play-hand.js plays by hand, and play-run.js runs the draft.
// They know no rules: arena/site/playground does the playing.
"use strict";

const playground = (() => {
  const $ = (id) => document.getElementById(id);
  const { element } = replayViewer;
  const offered = JSON.parse($("playground").textContent);
  const { games, clock, runtime } = offered;
  const waiting = new Set(); // the places that say how the loading goes
  let loading = null; // what they last said
  const python = connectPython(offered, (bytes) => {
    // In whole steps, as a screen reader says each change.
    const megabytes = bytes > 2e6 ? ` ${2 * Math.floor(bytes / 2e6)} MB so far.` : "";
    loading = bytes === null ? "Starting Python…" : `Fetching Python, which is needed only once…${megabytes}`;
    for (const place of waiting) if (place.textContent !== loading) place.textContent = loading;
  });

  const counted = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
  const link = (words, href) => Object.assign(element("a", "", words), { href });

  function button(words, action, className = "button") {
    const made = Object.assign(element("button", className, words), { type: "button" });
    made.addEventListener("click", action);
    return made;
  }

  // Offer the table sizes of the form's game, and keep the choice if it is one of them.
  function offerSizes({ game, players }) {
    const { sizes, played } = games[game.value];
    const wanted = [Number(players.value), ...[4, played[0]].filter((size) => played.includes(size)), sizes[0]];
    const options = (counts) => counts.map((count) => new Option(count));
    const group = (label, counts) => Object.assign(element("optgroup", "", ...options(counts)), { label });
    const others = sizes.filter((size) => !played.includes(size));
    const groups = others.length ? [group("In this competition", played), group("Others", others)] : options(sizes);
    players.replaceChildren(...groups);
    players.value = wanted.find((size) => sizes.includes(size));
  }

  function readSetup({ game, players, rival }, seed) {
    return {
      game: game.value,
      options: games[game.value].options,
      players: Number(players.value),
      rival: rival.value || null,
      code: $("code").value.toWellFormed?.() ?? $("code").value,
      seed: seed || crypto.getRandomValues(new Uint32Array(1))[0].toString(36),
      clock,
    };
  }

  function drawFault(heading, { message, line, text, traceback, output }) {
    const box = element("div", "failure", element("p", "", element("strong", "bad", heading), " ", element("code", "", message)));
    const block = (words) => Object.assign(element("pre", "", words), { tabIndex: 0 });
    if (line) {
      const mend = Object.assign(link(`Mend line ${line}`, "#code"), { className: "button" });
      mend.dataset.line = line;
      box.append(block(`${line}  ${text}`), element("p", "actions", mend));
    }
    for (const [label, words] of [["Traceback", traceback], ["What it had printed", output]]) {
      if (words) box.append(element("details", "", element("summary", "", label), block(words)));
    }
    return box;
  }

  function explain({ kind, message }) {
    if (kind === "stopped") return ["Stopped. Your code is as you left it."];
    if (kind === "stuck") return [`The bot was stopped after more than ${clock.patience} s in one call. Is there an endless loop?`];
    if (kind !== "runtime") return [`Python stopped: ${message.trim().split("\n").pop().slice(0, 300)}`];
    const address = new URL(runtime.address, location);
    const cause = address.protocol === "file:" ? "A page that is opened from a disk cannot read it: serve the site's folder." : message;
    return [
      `The playground's Python could not be loaded from ${address} (${cause.trim().split("\n").pop().replace(/\.$/, "")}). Try again, or `,
      link("install Card Arena", "enter.html"),
      ", which does all this and more.",
    ];
  }

  // Ask Python, and return its answer. If there is none, say why in `news` and `problem`, and return null.
  async function ask(request, { news, problem }) {
    waiting.add(news);
    try {
      const answer = await python.ask(request);
      if (news.textContent === loading) news.replaceChildren();
      if (!answer.refused && !answer.unloaded) return answer;
      news.replaceChildren(answer.refused ?? `Your bot could not be loaded${answer.unloaded.line ? `: see line ${answer.unloaded.line}` : ""}.`);
      if (answer.unloaded) problem.replaceChildren(drawFault("It failed:", answer.unloaded));
    } catch (failure) {
      news.replaceChildren(element("span", failure.kind === "stopped" ? "" : "bad", ...explain(failure)));
    } finally {
      waiting.delete(news);
    }
    return null;
  }

  // There is one table, which goes under the panel that last used it.
  function placeStage(panel, title) {
    replayViewer.pause();
    if (panel.nextElementSibling !== $("stage")) panel.after($("stage"));
    $("stage").hidden = false;
    $("watching").hidden = !title;
    $("watching").firstChild.textContent = title;
  }

  // Show a finished game with all hands open.
  async function watch(panel, title, { record, notes }, places, address) {
    const game = await ask({ type: "watch", record, notes }, places);
    if (!game) return;
    placeStage(panel, title);
    replayViewer.open({ ...game, style: games[record.game].style }, { address });
    $("watching").firstChild.focus({ preventScroll: true });
    $("stage").scrollIntoView();
  }

  for (const { elements } of [$("hand-form"), $("run-form")]) {
    offerSizes(elements);
    elements.game.addEventListener("change", () => offerSizes(elements));
  }
  return { $, element, offered, counted, button, offerSizes, readSetup, drawFault, ask, placeStage, watch, stop: python.stop };
})();
