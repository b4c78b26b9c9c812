(() => {
  // Scrolls each line to the same height in its own program, and leaves the page where it is.
  function align(match, lines, marked) {
    for (const line of match.querySelectorAll(".chosen")) line.classList.remove("chosen");
    for (const line of marked) line.classList.add("chosen");
    for (const line of lines) line.parentElement.scrollTop = line.offsetTop - line.parentElement.clientHeight / 4;
  }

  document.addEventListener("click", (event) => {
    const match = event.target.closest(".match");
    const reason = event.target.closest("[data-also]");
    const line = event.target.closest("[data-stretch]");
    if (reason) {
      event.preventDefault();
      const lines = [reason.hash.slice(1), reason.dataset.also].map((id) => document.getElementById(id)).filter(Boolean);
      align(match, lines, lines);
      match.querySelector(".programs").scrollIntoView({ block: "nearest" });
    } else if (line && getSelection().isCollapsed) {
      event.preventDefault();
      const stretch = `[data-stretch="${line.dataset.stretch}"]`;
      const firsts = [...match.querySelectorAll(".code")].map((code) => code.querySelector(stretch)).filter(Boolean);
      align(match, firsts, match.querySelectorAll(stretch));
    }
  });

  for (const button of document.querySelectorAll("button.print")) {
    button.hidden = false;
    button.addEventListener("click", () => {
      document.body.classList.add("printing");
      button.closest(".pair").classList.add("printed");
      print();
    });
  }
  addEventListener("afterprint", () => {
    document.body.classList.remove("printing");
    document.querySelector(".printed")?.classList.remove("printed");
  });
})();
