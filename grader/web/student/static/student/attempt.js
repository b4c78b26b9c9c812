// An attempt's page has nothing that is being typed, so it simply loads again when grading has moved on.
import { awaitNews } from "./network.js";

await awaitNews(document.querySelector("[data-poll]").dataset.poll).catch(() => {});
location.reload();
