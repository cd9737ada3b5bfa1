// Playing by hand, on the replay viewer's table.
"use strict";

(() => {
  const { $, element, offered, counted, button, offerSizes, readSetup, drawFault, ask, placeStage, watch } = playground;
  const MOST_BUTTONS = 12;
  const fields = $("hand-form").elements;
  const places = { news: $("hand-news"), problem: $("hand-problem") };
  let fixed = null; // the deal of a replay, with its options, and its seats' names and scores
  let game = null; // the request for the game under way, which holds all that the reader has chosen
  let shown = null; // its latest answer
  let isAsking = false;
  let leftAt = 0; // the step that was on show

  function describeTable() {
    const { title, about } = offered.games[fields.game.value];
    $("game-about").textContent = about;
    $("game-rules").hash = title.toLowerCase().replaceAll(" ", "-");
    const seat = Math.min(Number(fields.seat.value), fields.players.value - 1);
    const label = (seat) => (fixed ? `${seat}, as ${fixed.seats[seat][0]}` : seat);
    fields.seat.replaceChildren(...Array.from({ length: fields.players.value }, (_, seat) => new Option(label(seat), seat)));
    fields.seat.value = seat;
  }

  // Send a game, and show how it goes on. Returns whether there was an answer.
  async function send(request, from) {
    if (isAsking) return false;
    isAsking = true;
    drawTurn();
    const answer = await ask(request, places);
    isAsking = false;
    if (!answer) {
      drawTurn();
      $("by-hand").scrollIntoView({ block: "nearest" });
      return false;
    }
    [game, shown] = [{ ...request, moves: answer.moves }, answer];
    places.news.replaceChildren();
    places.problem.replaceChildren(...(answer.fault ? [drawFault("The bot faulted, and comes last:", answer.fault)] : []));
    showGame(from);
    replayViewer.playOn();
    return true;
  }

  function showGame(from) {
    placeStage($("by-hand"), "");
    replayViewer.open({ ...shown.table, style: offered.games[game.setup.game].style }, { live: true, from });
  }

  async function deal() {
    const setup = { ...readSetup(fields), ...(fixed && { options: fixed.options }) };
    places.problem.replaceChildren();
    if (!(await send({ type: "hand", setup, seat: Number(fields.seat.value), deal: fixed?.deal ?? null, moves: [] }, 0))) return;
    $("topic").hidden = true;
    $("stage").scrollIntoView();
    document.activeElement.blur();
    drawTurn();
  }

  const choose = (move) => send({ ...game, moves: [...game.moves, move] }, replayViewer.position().at);

  async function hint() {
    const asked = game;
    const answer = isAsking ? null : await ask({ ...game, hint: true }, places);
    if (!answer?.hint || game !== asked || $("hint").hidden) return;
    $("question").textContent = `${shown.prompt.question}. Hint: ${answer.hint.words}`;
    const hinted = $("stage").querySelector(`[data-choice="${Number(answer.hint.move)}"]`);
    hinted?.classList.add("hinted");
    hinted?.focus();
  }

  // Drawing the reader's turn

  function drawChoice([move, label], className) {
    const made = button(label, () => choose(move), className);
    made.dataset.choice = move;
    return made;
  }

  function offerCards(cards) {
    const drawn = [...document.querySelectorAll(".seat.mine .hand > .card")];
    cards.forEach((choice, index) => {
      if (drawn[index].matches("button")) return;
      if (!choice) return drawn[index].classList.add("barred");
      const made = drawChoice(choice, drawn[index].className);
      made.setAttribute("aria-label", choice[1]);
      made.replaceChildren(...drawn[index].childNodes);
      drawn[index].replaceWith(made);
    });
  }

  // Of many, such as a Joker's values, the first and the last get buttons.
  function drawChoices(choices) {
    if (choices.length <= MOST_BUTTONS) return choices.map((choice) => drawChoice(choice));
    const list = element("select", "", ...choices.map(([move, label]) => new Option(label, move)));
    list.setAttribute("aria-label", "Another value");
    list.selectedIndex = choices.length / 2;
    return [drawChoice(choices[0]), drawChoice(choices.at(-1)), list, button("Choose", () => choose(Number(list.value)))];
  }

  function drawEnding() {
    const [name, score] = fixed?.seats[game.seat] ?? [];
    const unit = offered.games[game.setup.game].score;
    const before = fixed ? ` In this seat, ${name} had ${counted(score, unit)}.` : "";
    const open = () => watch($("by-hand"), "Your game, with all hands open", shown, places, "");
    const question = `You have ${counted(shown.record.scores[game.seat], unit)}.${before}`;
    return [question, [button("Watch with all hands open", open), button("Deal again", deal, "button primary")]];
  }

  function drawTurn() {
    const isLive = $("viewer").classList.contains("live");
    const { at, isLast, isPlaying } = replayViewer.position();
    const prompt = isLive && isLast && !isAsking && shown.prompt;
    const mayTakeFocus = document.activeElement === document.body || $("turn").contains(document.activeElement);
    $("turn").hidden = !isLive;
    $("resume").hidden = !shown?.prompt;
    $("hint").hidden = !prompt;
    $("topic").hidden ||= !isLive || (!isLast && !isPlaying);
    if (!isLive) return;

    for (const card of document.querySelectorAll(".hand button")) card.disabled = isAsking;
    leftAt = at;
    let [question, choices] = ["", []];
    if (prompt) {
      [question, choices] = [prompt.question, drawChoices(prompt.choices ?? [])];
      offerCards(prompt.cards ?? []);
      const topic = offered.games[game.setup.game].topics[shown.topic];
      $("topic").hidden = !topic;
      $("topic").replaceChildren(element("strong", "", "This Mission. "), topic ?? "");
    } else if (isLast && !isAsking) [question, choices] = drawEnding();
    else if (!isLast && !isPlaying) choices = [button("Continue", replayViewer.playOn, "button primary")];
    if ($("question").textContent !== question) $("question").textContent = question;
    $("choices").replaceChildren(...choices);
    if (mayTakeFocus) buttons()[0]?.focus({ preventScroll: true });
  }

  const buttons = () => [...document.querySelectorAll(".hand button:enabled, #choices button")];

  // Among the choices, the arrow keys move the focus and not the replay.
  function moveFocus(event) {
    const [all, step] = [buttons(), { ArrowLeft: -1, ArrowRight: 1 }[event.key]];
    if (!step || event.altKey || !all.includes(event.target)) return;
    event.preventDefault();
    event.stopPropagation();
    all.at((all.indexOf(event.target) + step) % all.length).focus();
  }

  // The query that arena/site/playground/deal.py writes. Python checks the deal itself.
  function takeDeal(query) {
    try {
      const [options, seats] = ["options", "seats"].map((name) => JSON.parse(query.get(name)));
      const isWhole = options.constructor === Object && seats.every(([, score]) => Number.isInteger(score));
      if (!isWhole || !offered.games[query.get("game")].sizes.includes(seats.length)) throw new RangeError();
      fixed = { options, seats, deal: query.get("deal") };
    } catch {
      places.news.textContent = "The deal in this address is damaged, or is of a game that is not played here.";
      return;
    }
    fields.game.value = query.get("game");
    offerSizes(fields);
    fields.players.value = fixed.seats.length;
    fields.game.disabled = fields.players.disabled = true;
    describeTable();
    fields.seat.value = query.get("seat");
    fields.seat.value ||= 0;
    $("fixed-deal").hidden = false;
    deal();
  }

  $("controls").before($("turn"));
  $("speed").value = "450";
  $("viewer").addEventListener("shown", drawTurn);
  $("viewer").addEventListener("keydown", moveFocus);
  $("hint").addEventListener("click", hint);
  $("resume").addEventListener("click", () => {
    showGame(leftAt);
    $("stage").scrollIntoView();
    buttons()[0]?.focus({ preventScroll: true });
  });
  $("hand-form").addEventListener("change", describeTable);
  $("hand-form").addEventListener("submit", (event) => {
    event.preventDefault();
    deal();
  });
  describeTable();
  const query = new URLSearchParams(location.search);
  if (query.has("deal")) takeDeal(query);
})();
