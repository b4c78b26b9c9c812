// The steps of a launch that a frame takes by itself. launch.py tells the whole.
const element = (id) => document.getElementById(id);
const key = (holder) => `lti-${holder.dataset.nonce}`;

const onward = element("onward");
if (onward) {
  try {
    sessionStorage.setItem(key(onward), onward.dataset.secret);
    document.body.hidden = true;
    location.replace(onward.dataset.to);
  } catch {
    // This browser lets a frame keep nothing. The page's link starts again in a tab of its own.
  }
}

const form = element("open");
if (form) {
  form.elements.secret.value = sessionStorage.getItem(key(form)) ?? "";
  sessionStorage.removeItem(key(form));
  form.addEventListener("submit", () => {
    // The ticket works once.
    form.hidden = true;
    element("opened").hidden = false;
  });
  if (window.top === window) {
    form.target = "_self";
    form.submit();
  }
}

element("return")?.submit();

if (element("registered")) (window.opener ?? window.parent).postMessage({ subject: "org.imsglobal.lti.close" }, "*");
