// The replay viewer. It knows no rules: arena/site/frames.py computes the frames, in the shapes of
// arena/engine/drawing.py.
"use strict";

const replayViewer = (() => {
  const $ = (id) => document.getElementById(id);

  let names, onlySeat, opening, frames, seatBoxes, speaker; // of the game on show
  let isLive = false; // whether it is still being played, by the reader
  let reached = Infinity; // without spoilers, the index of the latest frame that has been shown
  let sight = null; // the seat whose view it is, or null for all hands
  let steps = []; // those that this view knows of
  let at = 0; // the step on show
  let timer = null;
  let addressTimer = null;
  let isAnnouncing = false;
  const isOwnPage = Boolean($("frames")); // else another script opens the games, and owns the address
  const firstDebugSeat = Number($("debug-seat")?.textContent);

  // Drawing

  function element(tag, className, ...children) {
    const made = document.createElement(tag);
    made.className = className;
    made.append(...children);
    return made;
  }

  const isSeen = ([, seen]) => sight === null || Boolean((seen >> sight) & 1);

  function drawCard(card) {
    if (!isSeen(card)) {
      const back = element("span", "card back");
      back.setAttribute("role", "img");
      back.setAttribute("aria-label", "hidden card");
      return back;
    }
    const [face, , style] = card;
    const [, value, suit] = face.match(/^(\w*)(.*)$/);
    return element("span", `card ${style}`, element("b", "", value), element("i", "", suit));
  }

  function drawName(tag, seat) {
    const label = element(tag, "name", element("span", "number", seat), element("bdi", "", names[seat]));
    label.title = names[seat];
    return label;
  }

  function drawSpot([card, playedBy]) {
    return element("span", "spot", drawCard(card), ...(playedBy === null ? [] : [drawName("span", playedBy)]));
  }

  function drawCount([label, value]) {
    if (!label) return element("span", "gain", value);
    const count = element("span", "", `${label} `, element("b", "", value));
    count.dataset.label = label;
    return count;
  }

  function drawSeat(box, seat, [hand, front, counts, tags], moved) {
    // Hidden cards go last, as their places in a sorted hand would hint at their values.
    const cards = [...hand.filter(isSeen), ...hand.filter((card) => !isSeen(card))];
    box.classList.toggle("moved", moved);
    box.classList.toggle("mine", seat === sight);
    box.replaceChildren(
      drawName("h3", seat),
      element("div", "cards", element("div", "hand", ...cards.map(drawCard)), ...front.map(drawSpot)),
      element("p", "counts", ...counts.map(drawCount)),
      element("p", "tags", ...tags.map((tag) => element("span", "", tag))),
    );
  }

  // Seat 0 is at the bottom, or a reader who plays is in the middle of it. Play goes clockwise.
  function layTable() {
    const sides = names.length >= 4 ? 1 : 0;
    const bottom = Math.floor((names.length - 2 * sides) / 2);
    const edges = { bottom, left: sides, top: names.length - 2 * sides - bottom, right: sides };
    $("felt").classList.toggle("crowded", names.length > 8);
    $("felt").classList.toggle("full", names.length > 4);
    $("felt").replaceChildren($("middle"));
    const round = Object.entries(edges).flatMap(([edge, count]) => {
      const boxes = Array.from({ length: count }, () => element("div", "seat"));
      $("felt").append(element("div", `edge ${edge}`, ...boxes));
      return boxes;
    });
    if (!isLive) return round;
    return names.map((_, seat) => {
      const after = (seat - onlySeat + names.length) % names.length;
      const box = round[(after + Math.floor(bottom / 2)) % names.length];
      box.style.setProperty("--turn", after || names.length);
      return box;
    });
  }

  const watcher = () => (sight === null || onlySeat !== null ? 0 : sight + 1);
  const linkOf = (step) => step.links[watcher()];
  const withSeat = (link) => `#${link}${sight === null ? "" : `&seat=${sight}`}`;
  const noteOf = (step) => (sight === null || sight === (step.mover ?? speaker ?? sight) ? step.note : undefined);

  // The step that shows a frame. One that this view cannot know of is part of the next.
  const stepOf = (frame) => steps.findIndex((step) => step.index >= frame.index);

  function drawMiddle(step) {
    [$("notice").firstChild.textContent, $("notice").lastChild.textContent] = step.notice;
    $("centre").replaceChildren(...step.centre.map(drawSpot));
  }

  // The table keeps the height of its fullest step, so that the buttons under it stay put.
  function fixHeight() {
    const shapes = new Map(steps.map((step) => [`${step.notice[1]} ${step.centre.length}`, step]));
    $("middle").style.minHeight = "";
    const heights = [...shapes.values()].map((step) => (drawMiddle(step), $("middle").offsetHeight));
    $("middle").style.minHeight = `${Math.max(...heights) + 1}px`;
    drawMiddle(steps[at]);
  }

  function show(index) {
    at = Math.max(0, Math.min(steps.length - 1, index));
    const step = steps[at];
    drawMiddle(step);
    seatBoxes.forEach((box, seat) => drawSeat(box, seat, step.seats[seat], seat === step.mover));
    $("words").textContent = step.words[watcher()];
    $("problem").hidden = true;

    const note = noteOf(step);
    $("said").hidden = !steps.some(noteOf);
    $("said").firstChild.textContent = `What ${names[speaker] ?? "the bot"} printed`;
    $("said").lastChild.textContent = note ?? "Nothing at this step.";
    $("said").lastChild.classList.toggle("soft", !note);

    const label = linkOf(step).replace(/^./, (letter) => letter.toUpperCase()).replace("=", " ");
    $("link").textContent = label;
    $("link").href = withSeat(linkOf(step));
    $("scrub").value = at;
    $("scrub").setAttribute("aria-valuetext", label);
    if (step.index > reached) {
      reached = at === steps.length - 1 ? Infinity : step.index;
      listMoves();
    }
    const line = $("moves").children[at];
    $("moves").querySelector("[aria-current]")?.removeAttribute("aria-current");
    line.setAttribute("aria-current", "step");
    $("moves").scrollTop = line.offsetTop - $("moves").clientHeight / 2;
    announce();
  }

  // Once, however many steps a change went through.
  function announce() {
    if (isAnnouncing) return;
    isAnnouncing = true;
    queueMicrotask(() => {
      isAnnouncing = false;
      $("viewer").dispatchEvent(new Event("shown"));
    });
  }

  // List the moves that may be known, and hide what would tell how many more there are.
  function listMoves() {
    $("moves").replaceChildren(...steps.filter((step, index) => step.index <= reached || index <= at).map(drawLine));
    for (const id of ["ending", "scrub", "last"]) $(id)?.toggleAttribute("hidden", reached !== Infinity);
  }

  function drawLine(step) {
    const link = element("a", "", step.words[watcher()]);
    link.href = withSeat(linkOf(step));
    link.tabIndex = -1; // the arrow keys reach every move
    const line = element("li", step.mover === null ? "break" : "", link);
    if (step.mover !== null) line.dataset.move = linkOf(step).split("=")[1];
    line.classList.toggle("noted", Boolean(noteOf(step)));
    return line;
  }

  function setSight(seat) {
    const shown = steps[at] ?? frames[0];
    sight = onlySeat ?? seat;
    steps = frames.filter((frame) => frame.words[watcher()] !== null);
    at = stepOf(shown);
    $("sight").value = sight ?? "";
    $("scrub").max = steps.length - 1;
    listMoves();
    if (!isOwnPage) return;
    $("debug-seat").textContent = sight ?? firstDebugSeat;
    $("debug-name").textContent = names[sight ?? firstDebugSeat];
    for (const link of document.querySelectorAll("[data-step]")) link.href = withSeat(link.dataset.step);
    if ($("play-deal")) $("play-deal").search = $("play-deal").search.replace(/(&seat=\d+)?$/, `&seat=${sight ?? 0}`);
  }

  // Moving through the game

  function setAddress(method, hash) {
    clearTimeout(addressTimer);
    addressTimer = null;
    if (isOwnPage && location.protocol !== "about:") history[method](null, "", hash); // an embedded page has no address
  }

  function saveAddress() {
    if (addressTimer !== null) setAddress("replaceState", withSeat(linkOf(steps[at])));
  }

  function go(index) {
    show(index);
    // Browsers limit how often the address may change, and scrubbing would pass that limit.
    clearTimeout(addressTimer);
    addressTimer = setTimeout(saveAddress, 150);
  }

  function setPlaying(playing) {
    clearInterval(timer);
    timer = playing ? setInterval(advance, Number($("speed").value)) : null;
    $("play").setAttribute("aria-label", playing ? "Pause" : "Play");
    $("words").setAttribute("aria-live", playing && !isLive ? "off" : "polite");
    announce();
  }

  // A player needs time to read a caption of several lines, such as a round's scores.
  const isStop = () => at === steps.length - 1 || (isLive && steps[at].words[0].includes("\n"));

  function advance() {
    go(at + 1);
    if (isStop()) setPlaying(false);
  }

  function jump(index) {
    setPlaying(false);
    go(index);
  }

  function togglePlaying() {
    if (!timer) go(at === steps.length - 1 && !isLive ? 0 : at + 1);
    setPlaying(!timer && !isStop());
  }

  // Such as `move=17&seat=2`. With `before=17`, it is the step at which that move is still to be made.
  function follow(address) {
    const fields = address.split("&");
    const seatField = fields.find((field) => field.startsWith("seat="));
    const stepField = fields.find((field) => /^(move|before|round|end)\b/.test(field));
    const seat = names.findIndex((_, seat) => seatField === `seat=${seat}`);
    setPlaying(false);
    setSight(seat < 0 ? null : seat);
    const link = stepField?.replace("before", "move");
    const frame = frames.find((frame) => [linkOf(frame), frame.links[0]].includes(link));
    show(frame ? stepOf(frame) - (link !== stepField) : 0);

    const unknown = [seatField && seat !== sight && seatField, !frame && stepField].filter(Boolean);
    $("problem").textContent = `This replay has no ${unknown.join(" and no ").replaceAll("=", " ")}.`;
    $("problem").hidden = !unknown.length;
  }

  function followAddress() {
    clearTimeout(addressTimer);
    addressTimer = null;
    if (location.hash === "#main") go(at);
    else follow(location.hash.slice(1) || opening);
  }

  function followLink(event) {
    const hash = event.target.closest("a")?.getAttribute("href");
    if (!hash || !(isOwnPage || $("moves").contains(event.target))) return;
    saveAddress(); // so that Back returns to this very step
    if (!hash.startsWith("#") || event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    if (hash === "#main") {
      $("main").tabIndex = -1;
      $("main").focus();
      return;
    }
    if (hash !== location.hash) setAddress("pushState", hash);
    follow(hash.slice(1));
    $("viewer").scrollIntoView({ block: "nearest" });
  }

  const actions = {
    first: () => jump(0),
    back: () => jump(at - 1),
    play: togglePlaying,
    next: () => jump(at + 1),
    last: () => reached === Infinity && jump(steps.length - 1),
  };
  const keys = { Home: "first", ArrowLeft: "back", " ": "play", ArrowRight: "next", End: "last" };

  for (const [id, action] of Object.entries(actions)) $(id).addEventListener("click", action);
  $("scrub").addEventListener("input", () => jump(Number($("scrub").value)));
  $("speed").addEventListener("change", () => setPlaying(timer !== null));
  $("sight").addEventListener("change", () => {
    setSight($("sight").value === "" ? null : Number($("sight").value));
    go(at);
  });
  document.addEventListener("keydown", (event) => {
    const isTaken = event.target.matches(event.key === " " ? "select, button" : "select");
    const isOurs = isOwnPage || $("viewer").contains(event.target);
    if (!(event.key in keys) || isTaken || !isOurs || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    actions[keys[event.key]]();
  });
  document.addEventListener("click", followLink);
  window.addEventListener("resize", () => frames && fixHeight());

  // Show a game, as arena/site/frames.py packs it. One that is `live` goes on from the step `from`, if given.
  function open(game, { address = "", live = false, from = null } = {}) {
    const { parts, notes } = game;
    ({ names, onlySeat, opening } = game);
    // `links` and `words` are by viewer: all hands and then each seat, or `onlySeat` alone.
    frames = game.frames.map(([links, mover, notice, centre, seats, words], index) => ({
      index,
      links: typeof links === "string" ? words.map(() => links) : links,
      mover,
      notice: parts[notice],
      centre: parts[centre],
      seats: seats.map((part) => parts[part]),
      words: words.map((part) => parts[part]),
      note: notes[index],
    }));
    [isLive, reached, steps, at] = [live, game.spoilers === false ? -1 : Infinity, [], 0];
    speaker = frames.find((frame) => frame.note && frame.mover !== null)?.mover;
    seatBoxes = layTable();
    const sights = names.map((name, seat) => new Option(`Seat ${seat}: ${name}`, seat));
    $("sight").replaceChildren(...(onlySeat === null ? [new Option("All hands", ""), ...sights] : [sights[onlySeat]]));

    // A game's own card designs. A sheet made this way is allowed where inline styles are not.
    if (game.style && document.adoptedStyleSheets) {
      const sheet = new CSSStyleSheet();
      sheet.replaceSync(game.style);
      document.adoptedStyleSheets = [sheet];
    }
    $("viewer").classList.toggle("live", live);
    $("viewer").hidden = false;
    follow(address || opening || "");
    if (from !== null) show(from);
    fixHeight();
  }

  if (isOwnPage) {
    window.addEventListener("popstate", () => {
      followAddress();
      $("viewer").scrollIntoView({ block: "nearest" });
    });
    open(JSON.parse($("frames").textContent), { address: location.hash.slice(1) });
  }

  // For the playground. The table also fires the event `shown`, whenever it has drawn a step, started or stopped.
  return {
    open,
    element,
    pause: () => frames && setPlaying(false),
    playOn: () => timer || at === steps.length - 1 || togglePlaying(),
    position: () => ({ at, isLast: at === steps.length - 1, isPlaying: timer !== null }),
  };
})();
