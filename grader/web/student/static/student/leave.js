// Signing out: the site gets the last drafts, and those that it has leave this browser, which someone else may use next.
import { leaveToSite } from "./copies.js";
import { byId } from "./elements.js";
import { ask } from "./network.js";

// What a page still has to send. Afterwards the site would no longer know whose it is.
export const beforeLeaving = [];

async function handOver() {
  for (const send of beforeLeaving) await send();
  const { copies } = await ask(byId("leaving").dataset.copies);
  // Not sooner, since an editor that closes saves its text again.
  addEventListener("pagehide", () => leaveToSite(copies), { once: true });
}

byId("leave").onsubmit = async (event) => {
  event.preventDefault();
  await Promise.race([handOver().catch(() => {}), new Promise((resolve) => setTimeout(resolve, 3000))]);
  event.target.submit();
};
