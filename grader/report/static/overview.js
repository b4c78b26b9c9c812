// Search, filters and sorting for the table of students. Their state is in the page's address, so that it survives
// opening a report and going Back.
(() => {
  // Laying out thousands of rows at each key press would make searching slow, so the rest waits behind a button.
  const FIRST_ROWS = 500;
  const FIELDS = ["q", "show", "mistake", "group"];
  // Letters that Unicode does not split into a plain letter and an accent.
  const LETTERS = { ł: "l", ø: "o", đ: "d", ð: "d", ħ: "h", ı: "i", ß: "ss", æ: "ae", œ: "oe", þ: "th" };

  const section = document.getElementById("students");
  const form = document.getElementById("filters");
  const body = section.querySelector("tbody");
  const status = form.querySelector("[role=status]");
  const clear = document.getElementById("clear");
  const more = document.getElementById("more");
  const headings = [...section.querySelectorAll("th[data-key]")];
  const collator = new Intl.Collator(document.documentElement.lang, { numeric: true });

  /** Lower-case words without accents or apostrophes: D’Hondt gives dhondt, and Łukasz gives lukasz. */
  function words(text) {
    const plain = text.replace(/['’‘ʼ´`]/g, "").normalize("NFKD").toLowerCase().replace(/\p{M}/gu, "");
    return plain.replace(/./gu, (letter) => LETTERS[letter] ?? letter).match(/[\p{L}\p{N}]+/gu) ?? [];
  }

  const students = [...body.rows].map((row) => {
    const { name, id, filters, mistakes, groups } = row.dataset;
    const texts = [words(name), words(id)];
    return {
      row,
      text: texts.flat().join(" "),
      // From each word on without spaces, so that "vandenberg" finds Van den Berg.
      runs: texts.flatMap((all) => all.map((_, start) => all.slice(start).join(""))),
      show: filters.split(" "),
      mistake: mistakes.split(" "),
      group: groups ? groups.split("\n").map((group) => `:${group}`) : ["none"],
    };
  });

  let state;

  function matching() {
    const typed = words(state.get("q") ?? "");
    return students.filter((student) =>
      typed.every((word) => student.text.includes(word) || student.runs.some((run) => run.startsWith(word)))
      && ["show", "mistake", "group"].every((field) => !state.has(field) || student[field].includes(state.get(field))));
  }

  function sorted(found) {
    const heading = headings.find((each) => each.dataset.key === state.get("sort"));
    for (const each of headings) each.removeAttribute("aria-sort");
    if (!heading) return found;
    const sign = state.has("descending") ? -1 : 1;
    heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
    const numeric = heading.classList.contains("n");
    const keyed = found.map((student) => {
      const cell = student.row.cells[heading.cellIndex];
      return { student, key: numeric ? cell.dataset.n : (cell.querySelector(".name") ?? cell).textContent };
    });
    // Who has no score, or no group, comes last either way.
    keyed.sort((a, b) => !a.key || !b.key
      ? !a.key - !b.key
      : sign * (numeric ? a.key - b.key : collator.compare(a.key, b.key)));
    return keyed.map(({ student }) => student);
  }

  function draw(most = state.has("all") ? Infinity : FIRST_ROWS) {
    const found = sorted(matching());
    const rows = document.createDocumentFragment();
    body.replaceChildren();
    for (const { row } of found.slice(0, most)) rows.append(row);
    body.append(rows);
    more.hidden = found.length <= most;
    clear.hidden = !FIELDS.some((field) => state.has(field));
    status.textContent = found.length ? status.dataset.some.replace("#", found.length) : status.dataset.none;
  }

  function fillForm() {
    for (const field of FIELDS) {
      const control = form.elements[field];
      const wanted = state.get(field) ?? "";
      if (control && control.value !== wanted) control.value = wanted;
      // An address from before the class was graded again may name a mistake that nobody makes any more.
      if (control?.value !== wanted) {
        state.delete(field);
        if (control) control.value = "";
      }
    }
  }

  function change(values) {
    for (const [name, value] of Object.entries(values)) value ? state.set(name, value) : state.delete(name);
    fillForm();
    draw();
    const address = new URL(location);
    address.search = state;
    history.replaceState(history.state, "", address);
  }

  function readAddress() {
    state = new URLSearchParams(location.search);
    fillForm();
    draw();
  }

  const noFilters = Object.fromEntries(FIELDS.map((field) => [field, ""]));
  form.addEventListener("input", ({ target }) => change({ [target.name]: target.value }));
  form.addEventListener("submit", (event) => event.preventDefault());
  clear.addEventListener("click", () => {
    change(noFilters);
    form.elements.q.focus();
  });
  more.addEventListener("click", () => {
    change({ all: "1" });
    body.rows[FIRST_ROWS].querySelector("a")?.focus();
  });
  for (const heading of headings) {
    heading.addEventListener("click", () =>
      change({ sort: heading.dataset.key, descending: heading.getAttribute("aria-sort") === "ascending" && "1" }));
  }
  for (const button of document.querySelectorAll("button[data-mistake]")) {
    button.hidden = false;
    button.addEventListener("click", () => {
      change({ ...noFilters, mistake: button.dataset.mistake });
      section.scrollIntoView();
      section.focus({ preventScroll: true });
    });
  }

  // On the way to a report, note where the reader was: the same lists open again, and the keyboard goes on from there.
  const folds = [...document.querySelectorAll("details")];
  const links = [...document.links];
  document.addEventListener("click", ({ target }) => {
    const link = target.closest("a");
    if (!link) return;
    if (link.getAttribute("href") === "#not-graded") document.getElementById("not-graded").open = true;
    if (!link.hash) history.replaceState({ link: links.indexOf(link), open: folds.map((fold) => fold.open) }, "");
  });

  addEventListener("popstate", () => String(new URLSearchParams(location.search)) === String(state) || readAddress());
  form.hidden = false;
  readAddress();
  if (history.state?.open?.length === folds.length) {
    folds.forEach((fold, index) => (fold.open = history.state.open[index]));
    links[history.state.link]?.focus({ preventScroll: true });
  }

  let closed = [];
  addEventListener("beforeprint", () => {
    closed = folds.filter((fold) => !fold.open);
    for (const fold of closed) fold.open = true;
    draw(Infinity);
  });
  addEventListener("afterprint", () => {
    for (const fold of closed) fold.open = false;
    draw();
  });
})();
