// The tabs beside the editor, and the docks under it.
import { byId } from "./elements.js";

const tabs = [...document.querySelectorAll("[role=tab]")];
const toggles = [...document.querySelectorAll(".send [aria-controls]")];
const controlled = (control) => byId(control.getAttribute("aria-controls"));

export function showTab(name) {
  for (const tab of tabs) {
    const chosen = controlled(tab).id === name;
    tab.ariaSelected = chosen;
    tab.tabIndex = chosen ? 0 : -1;
    controlled(tab).hidden = !chosen;
  }
  history.replaceState(null, "", name === "statement" ? location.pathname : `?tab=${name}`);
}

export function showDock(name) {
  for (const toggle of toggles) {
    const chosen = controlled(toggle).id === name;
    toggle.ariaExpanded = chosen;
    controlled(toggle).hidden = !chosen;
  }
  document.dispatchEvent(new Event("dock"));
  if (!name) return;
  byId(name).scrollIntoView({ block: "nearest" });
  byId(name).querySelector("textarea, #steps:not([hidden]) #forward")?.focus();
}

tabs.forEach((tab, index) => {
  tab.onclick = (event) => {
    event.preventDefault();
    showTab(controlled(tab).id);
  };
  tab.onkeydown = (event) => {
    const step = { ArrowLeft: tabs.length - 1, ArrowRight: 1 }[event.key];
    if (!step) return;
    const next = tabs[(index + step) % tabs.length];
    next.click();
    next.focus();
  };
});
for (const toggle of toggles) {
  toggle.onclick = () => showDock(controlled(toggle).hidden ? controlled(toggle).id : null);
}
showTab(controlled(tabs.find((tab) => tab.ariaSelected === "true")).id);
