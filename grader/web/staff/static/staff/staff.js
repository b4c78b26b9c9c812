// Conveniences for staff's pages, which all work without them.

// A filter applies as soon as it is chosen, and keeps the focus, so that the arrow keys can go on through its list.
for (const form of document.querySelectorAll("form.filters")) {
  form.querySelector(".apply")?.toggleAttribute("hidden", !form.querySelector("[type=search]"));
  form.addEventListener("change", ({ target }) => {
    if (target.type === "search") return;
    sessionStorage.setItem("filter", target.name);
    form.requestSubmit();
  });
  form.addEventListener("formdata", ({ formData }) => {
    for (const [name, value] of [...formData]) if (!value) formData.delete(name);
  });
  form.elements[sessionStorage.getItem("filter")]?.focus?.();
  sessionStorage.removeItem("filter");
}

document.addEventListener("submit", (event) => {
  const question = event.target.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
});

document.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) event.target.form?.requestSubmit();
});

for (const button of document.querySelectorAll("[data-copy]")) {
  button.hidden = !navigator.clipboard;
  button.addEventListener("click", async () => {
    await navigator.clipboard.writeText(button.dataset.copy);
    button.textContent = button.dataset.done;
  });
}

// A large download takes a while to send, and a browser shows nothing of that.
document.querySelector("form[data-sends]")?.addEventListener("submit", (event) => {
  event.preventDefault();
  const form = event.target;
  const [bar, fault, button] = ["progress", "[role=alert]", "button"].map((part) => form.querySelector(part));
  const request = new XMLHttpRequest();
  request.open("POST", form.action);
  request.setRequestHeader("Accept", "application/json");
  request.responseType = "json";
  request.upload.onprogress = ({ loaded, total }) => (bar.value = loaded / total);
  request.onloadend = () => {
    if (request.status === 200) return location.reload();
    fault.textContent = request.response?.message ?? form.dataset.sends;
    [bar.hidden, fault.hidden, button.disabled] = [true, false, false];
  };
  [bar.hidden, fault.hidden, button.disabled] = [false, true, true];
  request.send(new FormData(form));
});

// An element with `data-renew` is fetched again after that many seconds, for as long as its new version says so.
async function renew(element) {
  await new Promise((resolve) => setTimeout(resolve, 1000 * element.dataset.renew));
  if (document.hidden || document.querySelector("#pause:checked")) return renew(element);
  const response = await fetch(location.href).catch(() => null);
  if (response?.status === 401) return location.reload();
  const text = response?.ok ? await response.text().catch(() => "") : "";
  const fresh = new DOMParser().parseFromString(text, "text/html").getElementById(element.id);
  document.querySelector("#offline")?.toggleAttribute("hidden", Boolean(fresh));
  if (!fresh) return renew(element);
  if (fresh.innerHTML !== element.innerHTML) {
    const focused = element.contains(document.activeElement) && document.activeElement.getAttribute("href");
    element.replaceChildren(...fresh.childNodes);
    [...element.querySelectorAll("a")].find((link) => link.getAttribute("href") === focused)?.focus();
  }
  if (fresh.dataset.renew) renew(element);
}
document.querySelectorAll("[data-renew]").forEach(renew);
