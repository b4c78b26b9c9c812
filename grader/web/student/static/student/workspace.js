// An exercise's page: hands in, follows the grading, opens files and runs tryouts. Without this, the form still works.
import { Editor } from "./editor.js";
import { byId, element } from "./elements.js";
import { offerNewFile } from "./files.js";
import { beforeLeaving } from "./leave.js";
import { ask, awaitNews } from "./network.js";
import { showDock, showTab } from "./panels.js";
import { Stepper } from "./stepper.js";
import { Work } from "./work.js";

const start = JSON.parse(byId("start-data").textContent);
const { words } = start;
const form = byId("work");
const editor = new Editor(form.elements.code, words);
const work = new Work(editor, start, (body, options) => post(form.dataset.draft, body, options));
const stepper = new Stepper(editor, words);
let attempt = null;
let triedCode = "";

function post(url, body = new FormData(), options = {}) {
  // From the cookie and not from the form, because signing in again in another tab changes it.
  const cookie = document.cookie.split("; ").find((each) => each.startsWith(`${start.csrfCookie}=`));
  // That may also be someone else, so the page says whose it is.
  body.set("prefix", start.drafts);
  return ask(url, { ...options, method: "POST", body, headers: { "X-CSRFToken": cookie?.split("=")[1] ?? "" } });
}

function withWork(value, body = new FormData()) {
  body.set("name", value.name);
  body.set("code", value.code);
  body.set("modules", JSON.stringify(value.modules));
  return body;
}

function complain(error) {
  const own = { 0: words.offline, 401: words["signed-out"] }[error.status];
  byId("problem").textContent = own ?? (error.message.replaceAll("`", "") || words.offline);
  byId("problem").hidden = false;
}

// One at a time for each button, with any failure shown above the buttons.
async function act(button, action) {
  if (button.ariaDisabled === "true") return;
  button.ariaDisabled = true;
  byId("problem").hidden = true;
  try {
    await action();
  } catch (error) {
    complain(error);
  } finally {
    button.ariaDisabled = false;
  }
}

function show(update) {
  if (update.headline !== attempt?.headline && update.html) byId("announcer").textContent = update.headline;
  attempt = update;
  for (const [id, html] of Object.entries(update.html ?? {})) byId(id).innerHTML = html;
  editor.mark("notes", update.source, update.notes);
  // Not once they have gone on typing: a late hint would pull the editor away from under them.
  if (update.notes.length && editor.text === update.source) editor.reveal(update.source, update.notes[0].line);
  stepper.offer("attempt", update.source, update.traces);
  offerButtons(update);
}

// A report on paper has a call to paste and tables of steps. Here, buttons that open the docks take their place.
function offerButtons(update) {
  const button = (label, onclick) => element("button", { type: "button", onclick }, label);
  // The tables come in the order of the traces.
  const tables = [...byId("feedback").querySelectorAll(".report details:has(table)")];
  if (tables.length !== update.traces.length) return;
  tables.forEach((table, index) => {
    const follow = button(words["follow-call"], () => {
      showDock("stepper");
      stepper.choose(index);
    });
    const again = button(words["try-call"], () => {
      const fields = byId("try").elements;
      for (const [name, value] of Object.entries(update.traces[index].fields)) {
        if (fields[name]) Object.assign(fields[name], { value, rows: Math.min(value.split("\n").length, 4) });
      }
      showDock("try");
      byId("try").requestSubmit();
    });
    table.parentElement.querySelector(".paste")?.parentElement.remove();
    table.replaceWith(element("p", { className: "actions" }, follow, again));
  });
}

async function follow(update) {
  while (update) {
    show(update);
    if (update.stage === "done" || update.stage === "withheld") return;
    const shown = update;
    update = await awaitNews(`${shown.poll}?seen=${shown.stage}`, () => attempt === shown).catch(complain);
  }
}

form.onsubmit = (event) => {
  event.preventDefault();
  act(byId("submit"), async () => {
    const value = work.value;
    const update = await post(form.action, withWork(value));
    work.handedIn(value);
    follow(update);
    showTab("feedback");
    byId("feedback").scrollTop = 0;
    byId("title").closest("section").querySelector(".tabs").scrollIntoView({ block: "nearest" });
  });
};

byId("feedback").addEventListener("submit", (event) => {
  if (!event.target.matches("[data-again]")) return;
  event.preventDefault();
  act(event.submitter, async () => void follow(await post(event.target.action)));
});

byId("try").onsubmit = (event) => {
  event.preventDefault();
  act(byId("try").querySelector("button"), async () => {
    const value = work.value;
    const { poll } = await post(byId("try").action, withWork(value, new FormData(byId("try"))));
    byId("transcript").replaceChildren(element("p", { className: "busy soft" }, words.running));
    const { html, trace } = await awaitNews(poll).finally(() => byId("transcript").replaceChildren());
    byId("transcript").innerHTML = html;
    triedCode = value.code;
    stepper.offer("tryout", value.code, trace ? [trace] : []);
  });
};

beforeLeaving.push(() => work.copies.send());

function openFiles(files) {
  const body = new FormData();
  for (const file of files) body.append("files", file);
  act(byId("choose"), async () => {
    const { notice, ...opened } = await post(form.dataset.open, body);
    work.open(opened);
    byId("saved").textContent = byId("announcer").textContent = words.opened;
    if (notice) complain(new Error(notice));
  });
}

offerNewFile(work, editor);
byId("choose").onclick = () => byId("files").click();
byId("files").onchange = ({ target }) => {
  if (target.files.length) openFiles(target.files);
  target.value = "";
};
byId("restart").onclick = () => work.replace(start.starter);

for (const name of ["dragover", "dragleave", "drop"]) {
  const listener = (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    event.stopPropagation();
    document.body.classList.toggle("dropping", name === "dragover");
    if (name === "drop") openFiles(event.dataTransfer.files);
  };
  document.addEventListener(name, listener, { capture: true });
}

document.addEventListener("click", (event) => {
  const line = event.target.closest?.("a[href^='#line-']");
  if (!line) return;
  event.preventDefault();
  editor.reveal(line.closest("#try") ? triedCode : attempt.source, Number(line.hash.slice(6)), { focus: true });
});
document.addEventListener("dock", () => stepper.draw());
document.addEventListener(
  "keydown",
  (event) => {
    if (event.target.closest?.("dialog")) return;
    const command = event.ctrlKey || event.metaKey;
    const trying = event.target.closest?.("#try");
    const oneLine = trying && event.target.name === "call" && !event.shiftKey && !event.target.value.includes("\n");
    if (event.key === "Enter" && (command || oneLine)) (trying ?? form).requestSubmit();
    // Out of habit. It is saved already, and the browser would offer to save the page.
    else if (!(command && event.key === "s")) return;
    event.preventDefault();
    event.stopPropagation();
  },
  { capture: true },
);

byId("files").hidden = true;
for (const each of document.querySelectorAll("[data-script]")) each.hidden = false;
// A reload must bring back what has been typed since, and not that attempt again.
if (start.chosen) history.replaceState(null, "", location.pathname);
follow(start.attempt);
