// Shows one slide at a time. The address holds only its number, so that a reload keeps the place.
"use strict";

const slides = [...document.querySelectorAll("body > template")];
const stage = document.getElementById("stage");
const steps = { ArrowRight: 1, ArrowDown: 1, PageDown: 1, " ": 1, Enter: 1, ArrowLeft: -1, ArrowUp: -1, PageUp: -1, Backspace: -1 };
let shown = 0;
let isGameOver = false;

function show(number) {
  shown = Math.max(0, Math.min(slides.length - 1, number));
  isGameOver = false;
  stage.replaceChildren(slides[shown].content.cloneNode(true));
  history.replaceState(null, "", `#${shown}`);
  stage.querySelector("iframe")?.addEventListener("load", startGame);
  fit();
}

// Long names and large ties shrink the slide until it fits.
function fit() {
  const slide = stage.firstElementChild;
  for (let scale = 1; scale > 0.2; scale *= 0.92) {
    slide.style.setProperty("--scale", scale);
    if (slide.offsetHeight <= stage.clientHeight) break;
  }
  const frame = stage.querySelector("iframe");
  if (frame?.contentDocument?.getElementById("viewer")) fitGame(frame);
}

// The viewer is drawn at a laptop's width, and enlarged until it fills the screen.
function fitGame(frame) {
  const page = frame.contentDocument;
  const viewer = page.getElementById("viewer");
  const scale = Math.min(innerWidth / frame.offsetWidth, innerHeight / (viewer.offsetHeight + 32));
  frame.style.height = `${viewer.offsetHeight + 32}px`;
  frame.style.scale = scale;
  page.documentElement.style.overflow = "hidden";
  frame.contentWindow.scrollTo(0, viewer.getBoundingClientRect().top + frame.contentWindow.scrollY - 16);
}

function startGame(event) {
  fitGame(event.target);
  pressInGame(" ");
}

function pressInGame(key) {
  const page = stage.querySelector("iframe")?.contentDocument;
  page?.body?.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
  return Boolean(page);
}

// A game plays by itself. The first step on skips to its end, so that nobody has to sit it out.
function step(by) {
  if (by > 0 && !isGameOver && pressInGame("End")) isGameOver = true;
  else if (slides[shown + by]) show(shown + by);
}

addEventListener("keydown", (event) => {
  if (event.altKey || event.ctrlKey || event.metaKey) return;
  if (event.target.closest?.("button") && [" ", "Enter"].includes(event.key)) return;
  if (event.key in steps) {
    event.preventDefault();
    // A key that is held down must not run through to the winner.
    if (!event.repeat) step(steps[event.key]);
  } else if (event.key.toLowerCase() === "f") {
    if (document.fullscreenElement) document.exitFullscreen();
    else document.documentElement.requestFullscreen();
  } else if (event.key.toLowerCase() === "p") {
    pressInGame(" ");
  }
});
stage.addEventListener("click", () => step(1));
document.getElementById("on").addEventListener("click", () => step(1));
document.getElementById("back").addEventListener("click", () => step(-1));
addEventListener("resize", fit);
show(Number.parseInt(location.hash.slice(1), 10) || 0);
