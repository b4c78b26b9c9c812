(() => {
  // Laying out thousands of rows at each key press would make searching slow, so the rest waits behind a button.
  const FIRST = 200;
  const body = document.querySelector("tbody");
  const search = document.querySelector("input");
  const all = document.getElementById("all");
  const headings = [...document.querySelectorAll("thead th")];
  const plain = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();
  const rows = [...body.rows].map((row) => ({ row, text: plain([...row.cells].map((cell) => cell.textContent).join(" ")) }));
  const collator = new Intl.Collator(document.documentElement.lang, { numeric: true });
  let limit = FIRST;

  function show(most = limit) {
    const words = plain(search.value).split(/\s+/);
    const found = rows.filter(({ text }) => words.every((word) => text.includes(word)));
    const shown = document.createDocumentFragment();
    body.replaceChildren();
    for (const { row } of found.slice(0, most)) shown.append(row);
    body.append(shown);
    all.hidden = found.length <= most;
    all.firstElementChild.textContent = found.length;
    document.getElementById("nobody").hidden = found.length > 0;
  }

  function sort(heading, column) {
    const sign = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
    for (const other of headings) other.removeAttribute("aria-sort");
    heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
    const numeric = heading.classList.contains("n");
    for (const item of rows) {
      const cell = item.row.cells[column];
      item.key = numeric ? cell.dataset.n : cell.textContent;
    }
    // Who has no grade comes last either way.
    const missing = (item) => item.key === undefined;
    rows.sort((a, b) => missing(a) || missing(b)
      ? missing(a) - missing(b)
      : sign * (numeric ? a.key - b.key : collator.compare(a.key, b.key)));
    show();
  }

  headings.forEach((heading, column) => heading.addEventListener("click", () => sort(heading, column)));
  search.addEventListener("input", () => show());
  all.addEventListener("click", () => show(limit = Infinity));
  search.hidden = false;
  show();

  let closed = [];
  addEventListener("beforeprint", () => {
    closed = [...document.querySelectorAll("details:not([open])")];
    for (const details of closed) details.open = true;
    show(Infinity);
  });
  addEventListener("afterprint", () => {
    for (const details of closed) details.open = false;
    show();
  });
})();
