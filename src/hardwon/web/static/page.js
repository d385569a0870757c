// Reading and every action work without this file. It adds live updates and a few conveniences.
"use strict";

const POLL_MILLISECONDS = 2000;

document.addEventListener("keydown", (event) => {
  const search = document.querySelector("input[type=search]");
  if (event.key === "/" && search && !event.target.matches("input, textarea, select")) {
    event.preventDefault();
    search.focus();
  } else if (event.key === "Escape") {
    document.querySelector(".chooser")?.removeAttribute("open");
  }
});

function openLinkedStep() {
  document.getElementById(location.hash.slice(1))?.querySelector("details")?.setAttribute("open", "");
}
window.addEventListener("hashchange", openLinkedStep);
openLinkedStep();

// A region is replaced only when the server's version of it changes, so typing, focus and selections survive.
const served = new Map([...document.querySelectorAll("[data-live]")].map((region) => [region, region.innerHTML]));

async function refresh() {
  const response = await fetch(location.href);
  if (!response.ok) throw new Error(response.statusText);
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  for (const [region, before] of served) {
    const fresh = page.getElementById(region.id);
    if (fresh.innerHTML !== before) {
      served.set(region, fresh.innerHTML);
      region.replaceChildren(...fresh.childNodes);
    }
  }
}

function report(state) {
  const pulse = document.getElementById("pulse");
  if (pulse && pulse.textContent !== state) pulse.textContent = state;
}

async function poll() {
  if (!document.hidden) {
    await refresh().then(() => report("Updating live"), () => report("Not updating: reload the page"));
  }
  setTimeout(poll, POLL_MILLISECONDS);
}

if (served.size) {
  report("Updating live");
  setTimeout(poll, POLL_MILLISECONDS);
}
