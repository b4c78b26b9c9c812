// The code editor: the file that is graded, with the marks on its lines, and the modules that it may import.

// As an edit, so that it can be undone.
function write(session, text) {
  if (session.getValue() === text) return;
  session.doc.setValue(text);
  session.selection.moveTo(0, 0);
}

export class Editor {
  #ace;
  #main;
  #modules = new Map();
  #listeners = { edit: [], show: [] };
  #editDue = false;
  #marks = { notes: { source: [], lines: [] }, step: { source: [], lines: [] } };
  #drawn = [];

  constructor(textarea, words) {
    ace.config.set("useStrictCSP", true);
    ace.config.setMessages({
      ...ace.require("ace/lib/default_english_messages").defaultEnglishMessages,
      "editor.scroller.aria-label": words["editor-keys"],
      "editor.gutter.aria-label": words["gutter-keys"],
      "gutter.annotation.aria-label.info": words["feedback-at"].replace("{line}", "$0"),
      "search-box.find.placeholder": words.find,
      "search-box.replace.placeholder": words["replace-with"],
      "search-box.replace-next.text": words.replace,
      "search-box.replace-all.text": words.all,
      "search-box.find-all.text": words.all,
      "search-box.search-counter": "$0 / $1",
      "text-input.aria-label": words["cursor-at"].replace("{line}", "$0"),
    });
    const element = document.createElement("div");
    textarea.after(element);
    textarea.hidden = true;
    this.#ace = ace.edit(element, {
      value: textarea.value,
      mode: "ace/mode/python",
      theme: { cssClass: "ace-site" },
      newLineMode: "unix",
      wrap: true,
      showPrintMargin: false,
      showFoldWidgets: false,
      highlightIndentGuides: false,
      useWorker: false,
      // Tab moves past the editor; Enter starts typing, and Escape leaves again.
      enableKeyboardAccessibility: true,
      textInputAriaLabel: words["your-code"],
    });
    this.#main = this.#ace.session;
    this.#main.on("change", () => this.#edited());
    this.#ace.renderer.setScrollMargin(10, 10);
    this.#ace.commands.removeCommands(["showSettingsMenu", "openCommandPalette", "gotoline"]);
    this.#ace.on("input", () => this.#draw());
    new ResizeObserver(() => this.#ace.resize()).observe(element);
  }

  get text() {
    return this.#main.getValue();
  }

  set text(text) {
    write(this.#main, text);
  }

  // Their texts by file name, always in the same order.
  get modules() {
    return Object.fromEntries([...this.#modules.keys()].sort().map((name) => [name, this.#modules.get(name).getValue()]));
  }

  set modules(texts) {
    if (!Object.hasOwn(texts, this.shown)) this.show(null);
    for (const name of this.#modules.keys()) if (!Object.hasOwn(texts, name)) this.#modules.delete(name);
    for (const [name, text] of Object.entries(texts)) {
      if (!this.#modules.has(name)) {
        const session = ace.createEditSession(text, "ace/mode/python");
        session.setOptions({ newLineMode: "unix", wrap: true, useWorker: false });
        session.on("change", () => this.#edited());
        this.#modules.set(name, session);
      }
      write(this.#modules.get(name), text);
    }
  }

  // The name of the module on the screen, or null for the file that is graded.
  get shown() {
    return [...this.#modules].find(([, session]) => session === this.#ace.session)?.[0] ?? null;
  }

  show(name) {
    if (name === this.shown) return;
    this.#ace.setSession(this.#modules.get(name) ?? this.#main);
    for (const listener of this.#listeners.show) listener();
  }

  focus() {
    this.#ace.focus();
  }

  // `edit` or `show`.
  on(event, listener) {
    this.#listeners[event].push(listener);
  }

  // Once for each edit, however many changes it is made of.
  #edited() {
    if (this.#editDue) return;
    this.#editDue = true;
    queueMicrotask(() => {
      this.#editDue = false;
      for (const listener of this.#listeners.edit) listener();
    });
  }

  // Lines are numbered as in `source`, the code that ran. The student may have edited since.
  mark(layer, source, lines) {
    this.#marks[layer] = { source: source.split("\n"), lines };
    this.#draw();
  }

  reveal(source, line, { focus = false } = {}) {
    const row = this.#rowOf(source.split("\n"), line) ?? (focus ? line - 1 : null);
    if (row === null || (this.shown !== null && !focus)) return;
    if (focus) {
      this.show(null);
      this.#ace.gotoLine(row + 1, Math.max(this.#main.getLine(row).search(/\S/), 0));
      this.#ace.container.scrollIntoView({ block: "nearest" });
      this.#ace.focus();
    }
    this.#ace.resize(true);
    if (!this.#ace.isRowFullyVisible(row)) this.#ace.scrollToLine(row, true);
  }

  // Where that line is now: the row with the same text, counting equal lines. Null once it has been changed.
  #rowOf(source, line) {
    const rowsWith = (lines) => lines.flatMap((text, row) => (text === source[line - 1] ? [row] : []));
    const [before, now] = [rowsWith(source), rowsWith(this.#main.getDocument().getAllLines())];
    if (before.length === now.length) return now[before.indexOf(line - 1)] ?? null;
    return now.includes(line - 1) ? line - 1 : null;
  }

  #draw() {
    const session = this.#main;
    for (const { id, row, name } of this.#drawn.splice(0)) {
      session.removeMarker(id);
      session.removeGutterDecoration(row, name);
    }
    const annotations = [];
    for (const { source, lines } of Object.values(this.#marks)) {
      const taken = new Set();
      for (const { line, kind, text } of lines) {
        const row = this.#rowOf(source, line);
        if (row === null) continue;
        if (text) annotations.push({ row, text, type: "info" });
        if (taken.has(row)) continue;
        taken.add(row);
        const name = `at-${kind}`;
        const id = session.addMarker(new ace.Range(row, 0, row, Infinity), `marked-line ${name}`, "fullLine");
        session.addGutterDecoration(row, name);
        this.#drawn.push({ id, row, name });
      }
    }
    session.setAnnotations(annotations);
  }
}
