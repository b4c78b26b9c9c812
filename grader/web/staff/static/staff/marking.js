// Going through students with the keyboard, and commenting right under a line.

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.target.closest("input, textarea, select")) return;
  const target = [...document.querySelectorAll("[data-key]")].find((each) => each.dataset.key === event.key);
  if (!target) return;
  event.preventDefault();
  target.matches("a") ? target.click() : target.focus();
});

// Words that were typed in one form would be lost by leaving, and also by sending another form.
let sent = null;
document.addEventListener("submit", (event) => (sent = event.target));
addEventListener("beforeunload", (event) => {
  const unsent = (field) => field.form !== sent && field.value.trim() !== field.defaultValue.trim();
  if ([...document.querySelectorAll("textarea")].some(unsent)) event.preventDefault();
  sent = null;
});

const form = document.querySelector("#comment");
const lines = [...document.querySelectorAll("#work .listing pre[data-n]")];
const home = form?.parentElement;
const buttons = lines.map((line, index) => {
  const button = Object.assign(document.createElement("button"), { type: "button", className: "at" });
  button.setAttribute("aria-label", `${form.dataset.atLine} ${line.dataset.n}`);
  // The lines are one stop for the Tab key, and the arrow keys move among them.
  button.tabIndex = index ? -1 : 0;
  button.addEventListener("keydown", (event) => {
    const next = buttons[index + { ArrowDown: 1, ArrowUp: -1 }[event.key]];
    if (!next) return;
    event.preventDefault();
    [button.tabIndex, next.tabIndex] = [-1, 0];
    next.focus();
  });
  button.addEventListener("click", () => {
    line.after(form);
    form.elements.line.value = line.dataset.n;
    form.elements.back.value = `${form.elements.back.value.split("#")[0]}${line.dataset.n > 15 ? `#${line.id}` : ""}`;
    form.elements.cancel.hidden = false;
    form.elements.text.focus();
  });
  line.prepend(button);
  return button;
});

function moveBack() {
  const button = buttons[form.elements.line.value - 1];
  home.append(form);
  form.elements.line.value = "";
  form.elements.cancel.hidden = true;
  button?.focus();
}
form?.elements.cancel.addEventListener("click", moveBack);
form?.addEventListener("keydown", (event) => event.key === "Escape" && moveBack());
