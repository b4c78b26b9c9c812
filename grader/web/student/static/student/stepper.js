// Steps forward and back through a recorded call: the line in the editor, and the variables after it.
import { byId, element, fill } from "./elements.js";

export class Stepper {
  #editor;
  #words;
  #groups = { tryout: [], attempt: [] };

  constructor(editor, words) {
    this.#editor = editor;
    this.#words = words;
    const position = byId("position");
    const move = (steps) => {
      position.valueAsNumber += steps;
      this.draw();
    };
    byId("back").onclick = () => move(-1);
    byId("forward").onclick = () => move(1);
    position.oninput = () => this.draw();
    byId("call").onchange = () => this.#begin();
    byId("stepper").addEventListener("keydown", (event) => {
      const steps = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
      if (steps && event.target.matches("button")) move(steps);
    });
  }

  get #traces() {
    return Object.values(this.#groups).flat();
  }

  // Replaces the calls of the last attempt, or that of the last tryout, and starts at the first of them.
  offer(group, source, traces) {
    const offered = traces.map((trace) => ({ ...trace, source }));
    if (JSON.stringify(offered) === JSON.stringify(this.#groups[group])) return;
    this.#groups[group] = offered;
    const options = this.#traces.map((trace) => new Option(trace.call.split("\n").at(-1) || this.#words["your-program"]));
    byId("call").replaceChildren(...options);
    byId("call").selectedIndex = Math.max(this.#traces.indexOf(offered[0]), 0);
    byId("steps").hidden = !options.length;
    byId("no-steps").hidden = options.length > 0;
    this.#begin();
  }

  choose(index) {
    byId("call").selectedIndex = this.#groups.tryout.length + index;
    this.#begin();
  }

  #begin() {
    Object.assign(byId("position"), { max: this.#traces[byId("call").selectedIndex]?.rows.length ?? 1, value: 1 });
    this.draw();
  }

  draw() {
    const trace = this.#traces[byId("call").selectedIndex];
    if (!trace || byId("stepper").hidden) return this.#editor.mark("step", "", []);
    const words = this.#words;
    const index = byId("position").valueAsNumber - 1;
    const row = trace.rows[index];
    const last = index === trace.rows.length - 1;
    const earlier = trace.rows.slice(0, index).findLast((other) => other.function === row.function && other.depth === row.depth);
    const before = new Map(earlier?.returned === null ? earlier.variables : []);
    const items = row.variables.map(([name, value]) =>
      element("li", { className: before.get(name) === value ? "" : "new" }, element("var", {}, name), ` = ${value}`),
    );
    if (row.returned !== null) {
      items.push(element("li", { className: "returned" }, element("var", {}, words.returns), ` ${row.returned}`));
    }
    const where = fill(words[row.function.startsWith("<") ? "step-at" : "step-in"], {
      step: index + 1,
      steps: trace.rows.length,
      line: row.line,
      function: row.function,
    });
    const remarks = [where, row.gap, last && !trace.complete && words["goes-on"]].filter(Boolean);
    byId("moment").replaceChildren(
      element("p", { className: "soft" }, remarks.join(" · ")),
      element("code", { className: "source" }, trace.source.split("\n")[row.line - 1]?.trim() ?? ""),
      element("ul", {}, ...items),
    );
    // Not `disabled`, which would take the focus away from someone who steps with the keyboard.
    byId("back").ariaDisabled = index === 0;
    byId("forward").ariaDisabled = last;
    this.#editor.mark("step", trace.source, [{ line: row.line, kind: "step" }]);
    this.#editor.show(null);
    this.#editor.reveal(trace.source, row.line);
  }
}
