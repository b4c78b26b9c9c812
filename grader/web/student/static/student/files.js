// The row of files above the editor: which one is on the screen, a new one, and leaving one out.

import { byId, element, fill } from "./elements.js";

export function drawFiles(work, editor, words) {
  const { name: main, modules } = work.value;
  const buttons = [null, ...Object.keys(modules)].flatMap((name) => {
    const isShown = name === editor.shown;
    const file = element("button", { type: "button", ariaCurrent: isShown, onclick: () => editor.show(name) }, name ?? main);
    if (name === null || !isShown) return [file];
    const label = fill(words["remove-file"], { name });
    const onclick = () => {
      work.replace({ ...work.value, modules: Object.fromEntries(Object.entries(work.value.modules).filter(([other]) => other !== name)) });
      editor.focus();
    };
    return [file, element("button", { type: "button", className: "quiet", ariaLabel: label, title: label, onclick }, "×")];
  });
  const row = byId("tabs");
  const hadFocus = row.contains(document.activeElement);
  if (row.innerHTML === buttons.map((each) => each.outerHTML).join("")) return;
  row.replaceChildren(...buttons);
  if (hadFocus) row.querySelector("[aria-current=true]").focus();
}

export function offerNewFile(work, editor) {
  const dialog = byId("new-file");
  const form = dialog.querySelector("form");
  byId("add").onclick = () => {
    form.reset();
    dialog.showModal();
  };
  byId("no-new-file").onclick = () => dialog.close();
  form.onsubmit = (event) => {
    event.preventDefault();
    dialog.close();
    const name = `${form.elements.file.value.trim().replace(/\.py$/, "")}.py`;
    const { name: main, modules } = work.value;
    if (name !== main) work.add({ [name]: modules[name] ?? "" });
    editor.show(name === main ? null : name);
    editor.focus();
  };
}
