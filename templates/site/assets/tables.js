// Sorting, finding a bot, and explaining marks. The tables are complete without this script.
"use strict";

const collator = new Intl.Collator(undefined, { numeric: true, sensitivity: "base" });

function numberIn(cell) {
  return parseFloat((cell.dataset.value ?? cell.textContent).replaceAll(",", ""));
}

// `data-sort` is "text", or the order in which a column of numbers is first sorted.
function sortBy(header, rows) {
  const table = header.closest("table");
  const isText = header.dataset.sort === "text";
  const flipped = { ascending: "descending", descending: "ascending" }[header.getAttribute("aria-sort")];
  const order = flipped ?? (isText ? "ascending" : header.dataset.sort);
  const sign = order === "ascending" ? 1 : -1;

  function compare(one, other) {
    const cells = [one, other].map((row) => row.cells[header.cellIndex]);
    if (isText) return sign * collator.compare(cells[0].textContent, cells[1].textContent);
    const [a, b] = cells.map(numberIn);
    return isNaN(a) || isNaN(b) ? isNaN(a) - isNaN(b) : sign * (a - b); // blanks stay last
  }

  table.querySelector("[aria-sort]")?.removeAttribute("aria-sort");
  header.setAttribute("aria-sort", order);
  table.tBodies[0].append(...[...rows].sort(compare));
}

function setUpSorting() {
  for (const header of document.querySelectorAll("th[data-sort]:not(:has(button))")) {
    const rows = [...header.closest("table").tBodies[0].rows]; // ties keep the page's own order
    const button = document.createElement("button");
    button.append(...header.childNodes);
    button.addEventListener("click", () => sortBy(header, rows));
    header.append(button);
  }
}

function setUpFinder() {
  const box = document.querySelector(".finding[hidden]");
  if (!box) return;
  const [finder, status] = box.children;
  const plain = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase().trim();
  box.hidden = false;
  finder.addEventListener("input", () => {
    const wanted = plain(finder.value);
    const found = new Set();
    for (const item of document.querySelectorAll("tbody tr, .swiss-tables li, .pairs > div")) {
      const names = [...item.querySelectorAll("[data-bot], a[href^='bots/']")].map((bot) => bot.textContent);
      const matches = names.filter((name) => plain(name).includes(wanted));
      item.hidden = names.length > 0 && matches.length === 0;
      for (const name of matches) found.add(name);
    }
    const count = found.size === 1 ? "1 bot matches" : `${found.size} bots match`;
    status.textContent = wanted ? `${found.size ? count : "No bot matches"} “${finder.value.trim()}”.` : "";
  });
}

// A phone has no hover, so a tap or a key shows what a mark means.
const told = document.createElement("p");
told.className = "told";
told.setAttribute("role", "status");
document.querySelector("footer").append(told);

function setUpMarks() {
  for (const mark of document.querySelectorAll(":not(button) > abbr:is(.close, .tells)")) {
    const button = document.createElement("button");
    button.className = "reveal";
    button.setAttribute("aria-label", `${mark.textContent}: ${mark.title}`);
    mark.replaceWith(button);
    button.append(mark);
  }
}

document.addEventListener("click", (event) => {
  told.textContent = event.target.closest("button.reveal")?.firstChild.title ?? "";
});
document.addEventListener("keydown", (event) => {
  if (event.key === "Escape") told.textContent = "";
});

function setUp() {
  setUpSorting();
  setUpFinder();
  setUpMarks();
}

setUp();
document.addEventListener("refreshed", setUp); // a live page has replaced its content
// After Back, the browser puts the finder's text back without a word.
addEventListener("pageshow", () => setTimeout(() => document.querySelector(".finder")?.dispatchEvent(new Event("input"))));
