// What the student is working on: the editor's text and the modules beside it, kept safe as a draft.
import { Copies } from "./copies.js";
import { Drafts, same } from "./drafts.js";
import { byId, element, fill } from "./elements.js";
import { drawFiles } from "./files.js";

export class Work {
  #editor;
  #words;
  #drafts;
  #name;
  #starter;
  #latest;
  #kept;
  #unsaved = false;

  // `post` sends drafts to the site.
  constructor(editor, start, post) {
    this.#editor = editor;
    this.#words = start.words;
    this.#drafts = new Drafts(start.drafts);
    this.copies = new Copies(this.#drafts, start, post);
    this.#name = start.name;
    editor.modules = start.modules;
    this.#starter = start.starter;
    // What the site puts in the editor by itself needs no draft.
    const served = { ...this.value, code: byId("work").elements.code.defaultValue };
    this.#latest = start.latest ? served : null;
    // On a slow connection, the student may have typed in the plain field before this script came.
    const begun = start.chosen || !same(served, this.value);
    // A draft from before the last attempt, which may have come from another computer, is only offered.
    const draft = this.#drafts.ofThisTab() ?? this.#drafts.all().find((each) => each.time > start.received);
    if (draft && !begun) {
      this.#take(draft);
      byId("saved").textContent = this.#words.restored;
    }
    if (begun) this.#save();
    this.#kept = this.value;
    // Text that was only put back is no newer than it was.
    editor.on("edit", () => same(this.#kept, this.value) || this.#save());
    editor.on("show", () => this.#draw());
    addEventListener("storage", () => this.#draw());
    addEventListener("beforeunload", (event) => {
      // Another tab may have gone on from this text, and removed its draft.
      if (!this.isHandedIn && !this.#drafts.all().some((each) => same(each, this.value))) this.#save();
      if (this.#unsaved) event.preventDefault();
    });
    this.#draw();
  }

  get value() {
    return { name: this.#name, code: this.#editor.text, modules: this.#editor.modules };
  }

  // What was there stays on offer as another version.
  replace(work) {
    this.#take(work);
    this.#save();
  }

  add(modules) {
    this.#editor.modules = { ...this.#editor.modules, ...modules };
    this.#save();
  }

  // Modules of the present code join it. Anything else takes its place.
  open(work) {
    const { code, modules } = this.value;
    const imported = [...code.matchAll(/^\s*(?:from|import) +(\S+)/gm)].map((found) => `${found[1]}.py`);
    const joins = work.name !== this.#name && (Object.hasOwn(modules, work.name) || imported.includes(work.name));
    this.replace(joins ? { ...this.value, modules: { ...modules, ...work.modules, [work.name]: work.code } } : work);
    this.#editor.show(joins ? work.name : null);
  }

  #take(work) {
    this.#drafts.branch(work);
    this.#name = work.name;
    this.#editor.modules = work.modules;
    this.#editor.text = work.code;
  }

  handedIn(work) {
    this.#latest = work;
    this.#drafts.forget(work);
    this.#save();
    this.copies.send();
  }

  // Or still the starter, as the site gave it.
  get isHandedIn() {
    return this.#latest !== null && same(this.#latest, this.value);
  }

  #save() {
    this.#kept = this.value;
    const saved = this.#drafts.save(this.value);
    this.copies.sendSoon();
    const safe = this.isHandedIn;
    if (safe) this.#drafts.forget(this.value);
    this.#unsaved = !saved && !safe;
    byId("saved").classList.toggle("unsaved", this.#unsaved);
    byId("saved").textContent = safe ? "" : this.#words[saved ? "saved" : "not-saved"];
    this.#draw();
  }

  #draw() {
    const words = this.#words;
    drawFiles(this, this.#editor, words);
    const known = [this.#starter, this.#latest].filter(Boolean);
    const others = this.#drafts.others(this.value).filter((draft) => !known.some((each) => same(each, draft)));
    const offers = others.slice(0, 3).map((draft) => {
      const time = new Date(draft.time).toLocaleString(words.locale, { weekday: "long", hour: "2-digit", minute: "2-digit" });
      const button = (label, onclick) => element("button", { type: "button", className: "quiet", onclick }, label);
      return element(
        "p",
        { className: "banner" },
        element("span", {}, fill(words["other-version"], { time })),
        button(words["open-version"], () => this.replace(draft)),
        button(words["drop-version"], () => {
          this.#drafts.forget(draft);
          this.copies.send();
          this.#draw();
        }),
      );
    });
    byId("versions").replaceChildren(...offers);
  }
}
