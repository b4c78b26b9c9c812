// The site's copies of the drafts, with which a student goes on at another computer.
//
// The browser notes which edit of each draft it has sent or received. A draft that has changed since is sent, and one
// that is gone since is removed there. So a copy that this browser has never seen stays as it is.

// As many as the site keeps.
const MOST = 5;

function noted(prefix) {
  try {
    return JSON.parse(localStorage.getItem(`copies/${prefix}`)) ?? {};
  } catch {
    return {};
  }
}

function note(prefix, key, edit) {
  try {
    localStorage.setItem(`copies/${prefix}`, JSON.stringify({ ...noted(prefix), [key]: edit }));
  } catch {
    // The storage is full, so the draft is merely sent again.
  }
}

// Removes the drafts that these are copies of, as if this browser had never seen them.
export function leaveToSite(copies) {
  for (const { prefix, key, edit } of copies) {
    if (key in noted(prefix) && JSON.parse(localStorage.getItem(prefix + key))?.edit <= edit) {
      note(prefix, key, undefined);
      localStorage.removeItem(prefix + key);
    }
  }
}

export class Copies {
  #drafts;
  #post;
  #timer = null;
  // The keys of drafts that were sent, and may not have arrived.
  #unsure = new Set();

  // Those that were typed elsewhere become drafts here, once.
  constructor(drafts, { copies, received }, post) {
    const { prefix } = drafts;
    this.#drafts = drafts;
    this.#post = post;
    const known = noted(prefix);
    const here = new Map(drafts.all().map((draft) => [draft.key, draft.edit]));
    const unseen = copies.filter(({ key, edit }) => edit > Math.max(known[key] ?? 0, here.get(key) ?? 0));
    for (const copy of unseen) if (drafts.put(copy)) note(prefix, copy.key, copy.edit);
    // No one hears whether the last request of a page arrived. But a draft from before the last attempt may be gone
    // because the student went on with it elsewhere.
    const newest = drafts.all().find((draft) => draft.time > received);
    if (newest && !copies.some(({ key, edit }) => key === newest.key && edit === newest.edit)) this.#unsure.add(newest.key);

    document.addEventListener("visibilitychange", () => document.hidden && this.send());
    addEventListener("pagehide", () => this.send());
    addEventListener("online", () => this.send());
    this.sendSoon();
  }

  sendSoon() {
    this.#timer ??= setTimeout(() => this.send(), 60_000);
  }

  async send() {
    clearTimeout(this.#timer);
    this.#timer = null;
    const { prefix } = this.#drafts;
    const [known, all] = [noted(prefix), this.#drafts.all()];
    const changed = all.slice(0, MOST).filter(({ key, edit }) => known[key] !== edit || this.#unsure.has(key));
    const gone = Object.entries(known).filter(([key]) => !all.some((draft) => draft.key === key)).slice(-100);
    if (!changed.length && !gone.length) return;
    const drafts = changed.map(({ key, edit, time, ...work }) => {
      return { key, edit, work, age: Math.max(Math.floor((Date.now() - time) / 1000), 0) };
    });
    const changes = JSON.stringify({ drafts, gone: Object.fromEntries(gone) });
    const body = new FormData();
    body.set("changes", changes);
    for (const { key, edit } of changed) note(prefix, key, edit);
    this.#unsure.clear();
    try {
      // Only a small request may outlive its page.
      await this.#post(body, { keepalive: changes.length < 20_000 });
      for (const [key, edit] of gone) if (noted(prefix)[key] === edit) note(prefix, key, undefined);
    } catch (error) {
      for (const { key } of changed) this.#unsure.add(key);
      if (!error.status || error.status >= 429) this.sendSoon();
    }
  }
}
