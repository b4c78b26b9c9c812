// In an exam a page stays open for hours, so the time that is left keeps running. A wrong clock here changes nothing.

import { fill } from "./elements.js";

const loaded = Date.now();
const worded = (count, unit) => count.toLocaleString(document.documentElement.lang, { style: "unit", unit, unitDisplay: "long" });

setInterval(() => {
  for (const badge of document.querySelectorAll("[data-seconds]")) {
    const minutes = Math.floor((badge.dataset.seconds - (Date.now() - loaded) / 1000) / 60);
    if (minutes >= 24 * 60) continue;
    const hours = Math.floor(minutes / 60);
    const time = [hours && worded(hours, "hour"), (minutes % 60 || !hours) && worded(minutes % 60, "minute")].filter(Boolean);
    badge.textContent = minutes < 0 ? badge.dataset.past : fill(badge.dataset.left, { time: time.join(", ") });
  }
}, 5000);
