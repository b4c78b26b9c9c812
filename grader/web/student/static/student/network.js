// Talks to the site. A failure is an Error with `status` (0 without a connection) and the site's own words, if any.

export async function ask(url, options = {}, heed = () => {}) {
  let response;
  try {
    const headers = { Accept: "application/json", ...options.headers };
    response = await fetch(url, { ...options, headers, signal: AbortSignal.timeout(60_000) });
    heed(response.headers);
    if (response.status === 204) return null;
    if (response.ok) return await response.json();
  } catch {
    throw Object.assign(new Error(), { status: 0 });
  }
  const refusal = await response.json().catch(() => ({}));
  throw Object.assign(new Error(refusal.message ?? ""), { status: response.status });
}

// Asks until there is news: often at first, when an answer is likely, and then less and less.
// Behind a long queue, the site says how long to wait.
// A lost connection or a restart of the site only makes it wait. It gives null once `wanted()` is false.
export async function awaitNews(url, wanted = () => true) {
  let advised = 0;
  for (let pause = 25; ; pause = Math.min(pause * 1.35, 2500)) {
    await new Promise((resolve) => setTimeout(resolve, Math.max(pause, advised)));
    if (!wanted()) return null;
    try {
      const news = await ask(url, {}, (headers) => (advised = 1000 * headers.get("Grader-Wait")));
      if (news) return wanted() ? news : null;
    } catch (error) {
      if (error.status >= 400 && error.status < 500 && error.status !== 429) throw error;
      pause = Math.max(pause, 700);
    }
  }
}
