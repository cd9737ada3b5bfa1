// Sorting, and finding a bot. The tables are complete without this script.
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

for (const header of document.querySelectorAll("th[data-sort]")) {
  const rows = [...header.closest("table").tBodies[0].rows]; // ties keep the page's own order
  const button = document.createElement("button");
  button.append(...header.childNodes);
  button.addEventListener("click", () => sortBy(header, rows));
  header.append(button);
}

const finder = document.querySelector(".finder");
if (finder) {
  const plain = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase().trim();
  finder.hidden = false;
  finder.addEventListener("input", () => {
    const wanted = plain(finder.value);
    const matches = (link) => plain(link.textContent).includes(wanted);
    for (const item of document.querySelectorAll("tbody tr, .swiss-tables li")) {
      const bots = [...item.querySelectorAll("a[href^='bots/']")];
      item.hidden = bots.length > 0 && !bots.some(matches);
    }
  });
}
