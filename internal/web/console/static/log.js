// Follows a run's log, one part at a time, until its call has ended.

const mostKept = 2 << 20; // characters
const followed = new WeakSet();
const wait = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

async function follow(link) {
  const [log, error] = [".log", ".error"].map((part) => link.closest("section").querySelector(part));
  for (let next = link.href, kept = 0; next && link.isConnected; ) {
    let behind = false;
    try {
      const reply = await fetch(next, { signal: AbortSignal.timeout(15000) });
      const page = new DOMParser().parseFromString(await reply.text(), "text/html");
      const text = page.getElementById("text");
      error.textContent = text ? "" : page.querySelector("main .notice.bad, main h1").textContent;
      if (text) {
        const atEnd = log.scrollTop + log.clientHeight >= log.scrollHeight - 5;
        if (text.textContent) log.append(text.textContent);
        for (kept += text.textContent.length; kept > mostKept; log.firstChild.remove()) kept -= log.firstChild.length;
        if (atEnd) log.scrollTop = log.scrollHeight;
        [next, behind] = [page.getElementById("next")?.getAttribute("href"), text.hasAttribute("data-behind")];
      }
    } catch {
      // The page says when it has stopped updating, and the next try may work.
    }
    do await wait(behind ? 0 : error.textContent ? 5000 : 1000);
    while (document.hidden);
  }
}

// A live page gains the link to a log once a call has begun, and a new link with each attempt.
setInterval(() => {
  const link = document.querySelector("[data-log]");
  if (link && !followed.has(link)) followed.add(link), follow(link);
}, 200);
