// Shows what a check would have stopped: once for a saved instruction, and as one types in the form.
// A trial reads many conversations, so it comes after the page, and only one runs at a time.
// The latest steps are tried first, so that something shows at once.
"use strict";

{
  const PAUSE_MILLISECONDS = 300;
  const ROWS = 3;
  const region = document.getElementById("trial");
  const form = region?.closest("form");
  const page = document.currentScript.dataset.address;
  const saved = region?.querySelector("a")?.href;
  let shown, timer, isRunning;

  function address() {
    if (!form) return saved;
    const fields = [...new FormData(form)].filter(([name]) => !/^(text|version|form_.*)$/.test(name));
    return `${page}?${new URLSearchParams(fields)}`;
  }

  async function load(wanted) {
    const response = await fetch(wanted);
    const fresh = new DOMParser().parseFromString(await response.text(), "text/html").getElementById("trial");
    const rows = [...fresh.querySelectorAll(".rows > li")];
    for (const part of [...rows.slice(ROWS), fresh.querySelector(".pager"), !form && fresh.querySelector(".effect")]) part && part.remove();
    if (rows.length > ROWS) {
      const more = Object.assign(document.createElement("a"), { className: "more", href: wanted, textContent: "See them all" });
      fresh.append(more);
    }
    // What has been typed must survive a look at a conversation.
    if (form) for (const link of fresh.querySelectorAll("a")) link.target = "_blank";
    const further = fresh.querySelector(".further");
    further?.replaceWith("Trying it on older conversations…");
    region.replaceChildren(...fresh.childNodes);
    if (further && shown === address()) await load(further.href);
  }

  async function update() {
    if (isRunning || shown === address()) return;
    [shown, isRunning] = [address(), true];
    region.setAttribute("aria-busy", "true");
    await load(shown).catch(() => region.replaceChildren("It could not be tried. Is hardwon ui still running?"));
    region.removeAttribute("aria-busy");
    isRunning = false;
    update();
  }

  form?.addEventListener("input", () => {
    clearTimeout(timer);
    timer = setTimeout(update, PAUSE_MILLISECONDS);
  });
  if (region) update();
}
