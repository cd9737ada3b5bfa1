// The code editor of My page and the playground. A form that holds it also works without this script.
//
//   <textarea data-editor>       gains line numbers and indenting.
//     data-draft="KEY"           keeps what is typed in this browser, and puts it back when the page opens.
//     data-saved                 says that the server holds the page's own text, so an equal draft can go.
//     the event "renewed"        gives the page's own text anew, as its `detail`. What was typed stays.
//   <a data-line="3">            selects that line.
//   <form data-clears-drafts>    deletes the site's drafts when it is sent.
//   <input data-bytes="9">       refuses a larger file, in the words of its data-refusal.
"use strict";

const editor = (() => {
  // Several competitions may share a host, each in a folder of its own.
  const prefix = `arena-draft:${new URL("..", document.currentScript.src).pathname}:`;
  const HANDED_OVER = ":handed-over";
  const boxes = () => [...document.querySelectorAll("textarea[data-editor]")];

  // Drafts. A browser may refuse storage altogether, or be full.

  function read(key) {
    try {
      return key ? localStorage.getItem(prefix + key) : null;
    } catch {
      return null;
    }
  }

  function write(key, text) {
    try {
      if (text === null) localStorage.removeItem(prefix + key);
      else localStorage.setItem(prefix + key, text);
      return true;
    } catch {
      return false;
    }
  }

  function save(box) {
    const isSpare = box.value === box.defaultValue && "saved" in box.dataset;
    if (box.dataset.draft && !write(box.dataset.draft, isSpare ? null : box.value)) {
      say(box, "This browser is not keeping your draft, so copy it before you leave the page.");
    }
  }

  function restore(box) {
    const draft = read(box.dataset.draft);
    if (draft === null) return;
    if (draft !== box.value) box.value = draft;
    numberLines(box);
    if (draft === box.defaultValue) return save(box);
    const discard = () => replace(box, box.defaultValue, "The draft is discarded.");
    say(box, "This is your draft, which this browser kept.", "Discard it", discard);
  }

  function takeHandedOver(box) {
    const { from, text } = JSON.parse(read(HANDED_OVER)) ?? {};
    if (text === undefined || from === box.dataset.draft) return;
    const take = () => {
      write(HANDED_OVER, null);
      replace(box, text, "This is your code from the playground.");
    };
    if (box.value === box.defaultValue || box.value === text) take();
    else say(box, "This is your earlier draft, and your code from the playground is waiting.", "Put it here", take);
  }

  function clearDrafts() {
    try {
      for (const key of Object.keys(localStorage)) if (key.startsWith(prefix)) localStorage.removeItem(key);
    } catch {
      // Then none was kept.
    }
    for (const box of boxes()) box.value = box.defaultValue; // or Back would show it to the next person
  }

  // The box

  function say(box, words, label, action) {
    const note = box.parentNode.nextSibling;
    note.replaceChildren(words);
    if (!label) return;
    const button = Object.assign(document.createElement("button"), { type: "button", textContent: label });
    button.addEventListener("click", () => {
      action();
      note.querySelector("button")?.focus();
    });
    note.append(" ", button);
  }

  // Put other text in the box, and offer the way back.
  function replace(box, text, words) {
    const before = box.value;
    box.value = text;
    box.scrollTo(0, 0);
    if (before === text) say(box, words);
    else say(box, words, "Undo", () => replace(box, before, "The earlier text is back."));
    box.dispatchEvent(new Event("input", { bubbles: true }));
  }

  function numberLines(box) {
    const gutter = box.previousSibling;
    const count = box.value.split("\n").length;
    if (gutter.dataset.lines !== String(count)) {
      gutter.dataset.lines = count;
      gutter.textContent = Array.from({ length: count }, (_, index) => index + 1).join("\n");
      box.parentNode.style.setProperty("--digits", Math.max(2, String(count).length));
    }
    gutter.scrollTop = box.scrollTop;
  }

  function selectLine(box, number) {
    const lines = box.value.split("\n");
    const start = lines.slice(0, number - 1).reduce((sum, line) => sum + line.length + 1, 0);
    box.focus();
    box.setSelectionRange(start, start + (lines[number - 1] ?? "").length);
    box.scrollTo(0, parseFloat(getComputedStyle(box).lineHeight) * (number - 5));
    box.scrollIntoView({ block: "center" });
  }

  function indentOnKeys(box) {
    // Unlike setRangeText, this keeps the browser's undo.
    const type = (text) => document.execCommand("insertText", false, text);
    let mayLeave = false;
    box.addEventListener("keydown", (event) => {
      const isPlain = !(event.shiftKey || event.ctrlKey || event.metaKey || event.altKey || event.isComposing);
      const line = box.value.slice(0, box.selectionStart).split("\n").pop();
      if (event.key === "Tab" && isPlain && !mayLeave && box.selectionStart === box.selectionEnd) {
        event.preventDefault();
        type(" ".repeat(4 - (line.length % 4)));
      } else if (event.key === "Enter" && isPlain) {
        event.preventDefault();
        type("\n" + line.match(/^ */)[0] + (line.trimEnd().endsWith(":") ? "    " : ""));
      }
      mayLeave = event.key === "Escape" || (mayLeave && event.key === "Tab");
    });
    box.addEventListener("focus", () => (mayLeave = true)); // so that tabbing through the page goes on
  }

  function enhance(box) {
    if (box.parentNode.matches(".editor")) return;
    const make = (tag, className) => Object.assign(document.createElement(tag), { className });
    const [frame, gutter, note] = [make("div", "editor"), make("div", "gutter"), make("p", "draft-note")];
    gutter.setAttribute("aria-hidden", "true");
    note.setAttribute("aria-live", "polite");
    const plain = { wrap: "off", spellcheck: "false", autocapitalize: "none", autocomplete: "off", autocorrect: "off" };
    for (const [name, value] of Object.entries(plain)) box.setAttribute(name, value);
    box.replaceWith(frame, note);
    frame.append(gutter, box);

    indentOnKeys(box);
    box.addEventListener("scroll", () => (gutter.scrollTop = box.scrollTop));
    box.addEventListener("input", (event) => {
      if (event.isTrusted) say(box, ""); // an Undo would now lose what was typed
      numberLines(box);
      save(box);
    });
    numberLines(box);
    if (box.value !== box.defaultValue) save(box); // typed before this script arrived
    else restore(box);
    takeHandedOver(box);
  }

  document.addEventListener("click", (event) => {
    const number = Number(event.target.closest("[data-line]")?.dataset.line);
    if (!number || !boxes().length) return;
    event.preventDefault();
    selectLine(boxes()[0], number);
  });
  document.addEventListener("submit", (event) => event.target.matches("[data-clears-drafts]") && clearDrafts());
  document.addEventListener("change", ({ target }) => {
    if (!target.matches("input[data-bytes]")) return;
    const isTooLarge = target.files[0]?.size > Number(target.dataset.bytes);
    target.setCustomValidity(isTooLarge ? target.dataset.refusal : "");
    target.reportValidity();
  });
  document.addEventListener("renewed", ({ target: box, detail: text }) => {
    const typed = box.value === box.defaultValue ? null : box.value;
    box.defaultValue = text;
    if (box.value !== (typed ?? text)) box.value = typed ?? text;
    numberLines(box);
    if (typed === null) restore(box);
  });
  document.addEventListener("refreshed", () => boxes().forEach(enhance));
  // A page that was left open, or that Back returns to, must not write its old text over a newer draft.
  addEventListener("storage", ({ key }) => boxes().filter((box) => key === prefix + box.dataset.draft).forEach(restore));
  addEventListener("pageshow", ({ persisted }) => {
    for (const box of persisted ? boxes() : []) {
      restore(box);
      takeHandedOver(box);
    }
  });
  boxes().forEach(enhance);
  // Loaded without `defer`, this is ready before anybody can type, however slow the connection.
  document.addEventListener("readystatechange", () => boxes().forEach(enhance));

  return {
    replace,
    // Leave the text for the next editor that opens. False if the browser would not keep it.
    handOver: (box) => write(HANDED_OVER, JSON.stringify({ from: box.dataset.draft, text: box.value })),
  };
})();
