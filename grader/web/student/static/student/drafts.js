// Typed code, kept in the browser at every keystroke, so that it needs no connection and no sign-in.
//
// Each loaded page writes under a key of its own, so two tabs never write over each other. A draft is removed only when
// it was handed in, when the student throws it away, or when they have edited that very text into a newer draft.

const newKey = () => crypto.getRandomValues(new Uint32Array(2)).join("-");

export const same = (a, b) => a.code === b.code && JSON.stringify(a.modules) === JSON.stringify(b.modules);

export class Drafts {
  #key;
  #edits = 0;
  #parent = null;

  constructor(prefix) {
    this.prefix = prefix;
    this.branch();
  }

  // The newest first. A browser that refuses storage has none.
  all() {
    try {
      return Object.keys(localStorage)
        .filter((name) => name.startsWith(this.prefix))
        .map((name) => JSON.parse(localStorage.getItem(name)))
        .filter(Boolean)
        .sort((a, b) => b.time - a.time);
    } catch {
      return [];
    }
  }

  others(work) {
    const drafts = this.all().filter((draft) => draft.key !== this.#key && !same(draft, work));
    return drafts.filter((draft, index) => drafts.findIndex((other) => same(other, draft)) === index);
  }

  // What this tab last held, before it was reloaded.
  ofThisTab() {
    return this.all().find((draft) => draft.key === sessionStorage.getItem(this.prefix));
  }

  // Leaves the present draft as it is, and goes on in a new one.
  branch(parent = null) {
    this.#key = newKey();
    this.#parent = parent;
    if (parent?.key) sessionStorage.setItem(this.prefix, parent.key);
  }

  // Whether it worked.
  put(draft) {
    try {
      localStorage.setItem(this.prefix + draft.key, JSON.stringify(draft));
      return true;
    } catch {
      return false;
    }
  }

  save(work) {
    if (!this.put({ ...work, key: this.#key, edit: ++this.#edits, time: Date.now() })) return false;
    sessionStorage.setItem(this.prefix, this.#key);
    const parent = this.#parent;
    this.#parent = null;
    if (parent) this.#remove((draft) => draft.key !== this.#key && same(draft, parent));
    return true;
  }

  forget(work) {
    this.#remove((draft) => same(draft, work));
  }

  #remove(test) {
    for (const draft of this.all().filter(test)) localStorage.removeItem(this.prefix + draft.key);
  }
}
