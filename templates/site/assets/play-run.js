// Writing a bot, and running it against a house bot.
"use strict";

(() => {
  const { $, element, offered, counted, button, readSetup, drawFault, ask, watch, stop } = playground;
  const STOP_MS = 1500; // a game that does not end by then is cut off, and Python must start again
  const fields = $("run-form").elements;
  const places = { news: $("result"), problem: $("run-problem") };
  let isRunning = false;
  let cutOff = null; // a timer, once the reader has pressed Stop

  const percent = (share) => `${Math.round(100 * share)}%`;

  function drawResult({ games, of, share, outcomes, fault }, setup) {
    const table = `${counted(games, "game")} of ${offered.games[setup.game].title} for ${setup.players}`;
    const tally = ["Won", "Tied", "Lost", "Faulted"].filter((outcome) => outcomes[outcome]);
    const lines = [`${table}, against ${setup.rival}: ${tally.map((it) => `${it.toLowerCase()} ${outcomes[it]}`).join(", ")}.`];
    if (fault?.line) lines.push(`It fails on line ${fault.line}.`);
    if (games < of) lines.push(fault?.kind === "timeout" ? "It ran out of time, so no more were played." : "It was stopped early.");
    const facts = element("p", "", `${lines.join(" ")} `, element("span", "soft", `The seed was ${setup.seed}.`));
    if (!share) return [facts];

    const [mean, low, high] = share;
    const verdict = low > 0.5 ? "It is better." : high < 0.5 ? "It is worse." : "That is too close to call.";
    const [meter, band, mark] = ["meter", "band", "mark"].map((name) => element("div", `share-${name}`));
    Object.assign(band.style, { left: percent(low), right: percent(1 - high) });
    mark.style.left = percent(mean);
    meter.append(band, mark);
    return [
      element("p", "share", "Share ", element("b", "", percent(mean)), ` (95% interval ${percent(low)} to ${percent(high)}) `),
      meter,
      element("p", "", `50% is level with ${setup.rival}. ${verdict} `),
      facts,
    ];
  }

  function drawReplays(replays, setup) {
    const notices = { news: element("p", "news"), problem: places.problem };
    const buttons = replays.map((replay) => {
      const { outcome, record, seat, notes } = replay;
      const title = `Game ${record.id}: ${outcome.toLowerCase()}`;
      const move = record.faults.find((fault) => fault.seat === seat)?.at ?? Object.keys(notes)[0];
      const address = move < record.moves.length ? `move=${move}` : "";
      const open = () => watch($("write"), `${title} against ${setup.rival}`, replay, notices, address);
      return button(title, open);
    });
    return buttons.length ? [element("h3", "", "Watch a game, with what your bot printed"), element("p", "actions", ...buttons), notices.news] : [];
  }

  function setRunning(running) {
    if (!running && document.activeElement === $("stop")) $("run").focus();
    isRunning = running;
    $("run").setAttribute("aria-disabled", running); // `disabled` would drop the keyboard's focus
    $("stop").hidden = $("progress").hidden = !running;
    $("progress").removeAttribute("value");
    clearTimeout(cutOff);
    cutOff = null;
  }

  async function run() {
    const setup = readSetup(fields, fields.seed.value.trim());
    const replays = [];
    let [request, result] = [{ type: "run", setup, games: Number(fields.games.value) }, null];
    for (const place of [places.problem, $("replays"), places.news]) place.replaceChildren();
    setRunning(true);
    let answer;
    while ((answer = await ask(request, places))) {
      if (!result) places.news.replaceChildren("Playing…");
      [request, result] = [{ type: "more" }, answer];
      replays.push(...answer.replays);
      Object.assign($("progress"), { max: answer.of, value: answer.games });
      if (answer.isOver || cutOff) break;
    }
    setRunning(false);
    if (!result) return;
    const whyItEnded = answer ? [] : [element("p", "", ...places.news.childNodes)];
    places.news.replaceChildren(...whyItEnded, ...drawResult(result, setup));
    if (result.fault) places.problem.replaceChildren(drawFault(`Fault (${result.fault.kind}):`, result.fault));
    $("replays").replaceChildren(...drawReplays(replays, setup));
  }

  $("run-form").addEventListener("submit", (event) => {
    event.preventDefault();
    if (!isRunning) run();
  });
  $("stop").addEventListener("click", () => (cutOff ??= setTimeout(stop, STOP_MS)));
  $("start-from").addEventListener("change", ({ target }) => {
    editor.replace($("code"), offered.sources[target.value], `This is ${target.value === "starter" ? "the starter" : target.value}.`);
    target.value = "";
  });
  $("download").addEventListener("click", () => {
    const href = URL.createObjectURL(new Blob([$("code").value], { type: "text/x-python" }));
    Object.assign(document.createElement("a"), { href, download: "mybot.py" }).click();
  });
  $("hand-over")?.addEventListener("click", (event) => {
    if (editor.handOver($("code"))) return;
    event.preventDefault();
    places.news.replaceChildren("This browser cannot carry your code over. Download it, and upload it on My page.");
  });
})();
