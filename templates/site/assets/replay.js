// The replay viewer. It knows no rules: arena/site/frames.py computes the frames, in the shapes of
// arena/site/drawing.py.
"use strict";

const $ = (id) => document.getElementById(id);
const { names, parts, frames: packed } = JSON.parse($("frames").textContent);
const steps = packed.map(([link, mover, notice, centre, seats, words]) => ({
  link,
  mover,
  notice: parts[notice],
  centre: parts[centre],
  seats: seats.map((index) => parts[index]),
  words: words.map((index) => parts[index]),
}));

let at = 0; // the step on show
let sight = null; // the seat whose view it is, or null for all hands
let timer = null;
let addressTimer = null;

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

// Seat 0 is at the bottom, and play goes clockwise.
function layTable() {
  const sides = names.length >= 4 ? 1 : 0;
  const bottom = Math.floor((names.length - 2 * sides) / 2);
  const edges = { bottom, left: sides, top: names.length - 2 * sides - bottom, right: sides };
  $("felt").classList.toggle("crowded", names.length > 8);
  return Object.entries(edges).flatMap(([edge, count]) => {
    const boxes = Array.from({ length: count }, () => element("div", "seat"));
    $("felt").append(element("div", `edge ${edge}`, ...boxes));
    return boxes;
  });
}

const seatBoxes = layTable();
const moveLines = [...$("moves").children];
const wordsOf = (step) => step.words[sight === null ? 0 : sight + 1];
const hashOf = (step) => `#${step.link}${sight === null ? "" : `&seat=${sight}`}`;

function show(index) {
  moveLines[at].removeAttribute("aria-current");
  at = Math.max(0, Math.min(steps.length - 1, index));
  const step = steps[at];
  [$("notice").firstChild.textContent, $("notice").lastChild.textContent] = step.notice;
  $("centre").replaceChildren(...step.centre.map(drawSpot));
  seatBoxes.forEach((box, seat) => drawSeat(box, seat, step.seats[seat], seat === step.mover));
  $("words").textContent = wordsOf(step);

  const label = step.link[0].toUpperCase() + step.link.slice(1).replace("=", " ");
  $("link").textContent = label;
  $("link").href = hashOf(step);
  $("scrub").value = at;
  $("scrub").setAttribute("aria-valuetext", label);
  moveLines[at].setAttribute("aria-current", "step");
  $("moves").scrollTop = moveLines[at].offsetTop - $("moves").clientHeight / 2;
}

function setSight(seat) {
  sight = seat;
  $("sight").value = seat ?? "";
  moveLines.forEach((line, index) => {
    const link = element("a", "", wordsOf(steps[index]));
    link.href = hashOf(steps[index]);
    link.tabIndex = -1; // the arrow keys reach every move
    line.replaceChildren(link);
  });
}

// Moving through the game

function go(index) {
  show(index);
  // Browsers limit how often the address may change, and scrubbing would pass that limit.
  clearTimeout(addressTimer);
  addressTimer = setTimeout(() => history.replaceState(null, "", hashOf(steps[at])), 150);
}

function setPlaying(playing) {
  clearInterval(timer);
  timer = playing ? setInterval(advance, Number($("speed").value)) : null;
  $("play").setAttribute("aria-label", playing ? "Pause" : "Play");
  $("words").setAttribute("aria-live", playing ? "off" : "polite");
}

function advance() {
  go(at + 1);
  if (at === steps.length - 1) setPlaying(false);
}

function jump(index) {
  setPlaying(false);
  go(index);
}

function togglePlaying() {
  if (!timer) go(at === steps.length - 1 ? 0 : at + 1);
  setPlaying(!timer && at < steps.length - 1);
}

function followAddress() {
  clearTimeout(addressTimer);
  const fields = location.hash.slice(1).split("&");
  const seat = names.findIndex((_, seat) => fields.includes(`seat=${seat}`));
  const index = steps.findIndex((step) => fields.includes(step.link));
  setPlaying(false);
  setSight(seat < 0 ? null : seat);
  show(index < 0 ? at : index);
}

const actions = {
  first: () => jump(0),
  back: () => jump(at - 1),
  play: togglePlaying,
  next: () => jump(at + 1),
  last: () => jump(steps.length - 1),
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
  if (!(event.key in keys) || isTaken || event.altKey || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  actions[keys[event.key]]();
});
window.addEventListener("hashchange", () => {
  followAddress();
  $("viewer").scrollIntoView({ block: "nearest" });
});

$("viewer").hidden = false;
followAddress();
