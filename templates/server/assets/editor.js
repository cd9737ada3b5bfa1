// Comforts for the upload forms, which work without this script.
"use strict";

(() => {
  const editor = document.getElementById("code");
  const chooser = document.getElementById("file");
  if (!editor) return;

  // Unlike setRangeText, this keeps the browser's undo.
  const type = (text) => document.execCommand("insertText", false, text);
  let mayLeave = false;

  editor.addEventListener("keydown", (event) => {
    const isPlain = !(event.shiftKey || event.ctrlKey || event.metaKey || event.altKey || event.isComposing);
    const line = editor.value.slice(0, editor.selectionStart).split("\n").pop();
    if (event.key === "Tab" && isPlain && !mayLeave && editor.selectionStart === editor.selectionEnd) {
      event.preventDefault();
      type(" ".repeat(4 - (line.length % 4)));
    } else if (event.key === "Enter" && isPlain) {
      event.preventDefault();
      type("\n" + line.match(/^ */)[0] + (line.trimEnd().endsWith(":") ? "    " : ""));
    }
    mayLeave = event.key === "Escape" || (mayLeave && event.key === "Tab");
  });
  editor.addEventListener("focus", () => (mayLeave = true)); // so that tabbing through the page goes on

  document.addEventListener("click", (event) => {
    const number = Number(event.target.closest("[data-line]")?.dataset.line);
    if (!number) return;
    event.preventDefault();
    const lines = editor.value.split("\n");
    const start = lines.slice(0, number - 1).reduce((sum, line) => sum + line.length + 1, 0);
    editor.focus();
    editor.setSelectionRange(start, start + (lines[number - 1] ?? "").length);
    editor.scrollTop = parseFloat(getComputedStyle(editor).lineHeight) * (number - 5);
    editor.scrollIntoView({ block: "center" });
  });

  chooser.addEventListener("change", () => {
    const isTooLarge = chooser.files[0]?.size > Number(chooser.dataset.bytes);
    chooser.setCustomValidity(isTooLarge ? chooser.dataset.refusal : "");
    chooser.reportValidity();
  });
})();
