// Typed code, kept in the browser at every keystroke, so that it needs no connection and no sign-in.
//
// Each loaded page writes under a key of its own, so two tabs never write over each other. A draft is removed only when
// it was handed in, when the student throws it away, or when they have edited that very text into a newer draft.

const newName = () => crypto.getRandomValues(new Uint32Array(2)).join("-");

export const same = (a, b) => a.code === b.code && JSON.stringify(a.modules) === JSON.stringify(b.modules);

// Null where the browser refuses storage.
export function browserName() {
  try {
    return (localStorage.browser ??= newName());
  } catch {
    return null;
  }
}

export class Drafts {
  #prefix;
  #key;
  #parent = null;

  constructor(prefix) {
    this.#prefix = prefix;
    this.branch();
  }

  // The newest first. A browser that refuses storage has none.
  all() {
    try {
      return Object.keys(localStorage)
        .filter((key) => key.startsWith(this.#prefix))
        .map((key) => ({ ...JSON.parse(localStorage.getItem(key)), key }))
        .sort((a, b) => b.time - a.time);
    } catch {
      return [];
    }
  }

  others(work) {
    const drafts = this.all().filter((draft) => draft.key !== this.#key && !same(draft, work));
    return drafts.filter((draft, index) => drafts.findIndex((other) => same(other, draft)) === index);
  }

  // The site's copy of a draft becomes one of the drafts here, once, if it was typed in another browser.
  adopt({ work, time, browser }) {
    const adopted = `adopted/${this.#prefix}`;
    if ([null, browser].includes(browserName()) || localStorage.getItem(adopted) === String(time)) return;
    try {
      localStorage.setItem(this.#prefix + newName(), JSON.stringify({ ...work, time }));
      localStorage.setItem(adopted, time);
    } catch {
      // The storage is full. The copy stays on the site.
    }
  }

  // What this tab last typed, before it was reloaded.
  ofThisTab() {
    return this.all().find((draft) => draft.key === sessionStorage.getItem(this.#prefix));
  }

  // Leaves the present draft as it is, and goes on in a new one.
  branch(parent = null) {
    this.#key = this.#prefix + newName();
    this.#parent = parent;
  }

  // Whether it worked.
  save(work) {
    try {
      localStorage.setItem(this.#key, JSON.stringify({ ...work, time: Date.now() }));
      sessionStorage.setItem(this.#prefix, this.#key);
    } catch {
      return false;
    }
    const parent = this.#parent;
    this.#parent = null;
    if (parent) this.#remove((draft) => draft.key !== this.#key && same(draft, parent));
    return true;
  }

  forget(work) {
    this.#remove((draft) => same(draft, work));
  }

  #remove(test) {
    for (const draft of this.all().filter(test)) localStorage.removeItem(draft.key);
  }
}
