// Reading and every action work without this file. It adds live updates and a few conveniences.
"use strict";

const POLL_MILLISECONDS = 2000;
const FIELDS = "input:not([type=hidden]), textarea, select";

// The keyboard

document.addEventListener("keydown", (event) => {
  const search = document.querySelector("main input[type=search]") ?? document.querySelector("input[type=search]");
  if (event.key === "/" && search && !event.target.matches(FIELDS)) {
    event.preventDefault();
    search.focus();
  } else if (event.key === "Escape") {
    document.querySelector(".chooser")?.removeAttribute("open");
  }
});

// Folded parts

function unfoldAround(element) {
  for (let part = element?.closest("details"); part; part = part.parentElement.closest("details")) part.open = true;
}

function openLinkedStep() {
  const target = document.getElementById(location.hash.slice(1));
  unfoldAround(target?.querySelector("details") ?? target);
}
window.addEventListener("hashchange", openLinkedStep);
openLinkedStep();

// Forms

const notices = document.getElementById("notices");

// A refused form is answered at the address that it was sent to. Reloading should show the page and send nothing.
if (notices?.dataset.address) history.replaceState(null, "", notices.dataset.address);

document.addEventListener("submit", (event) => {
  const form = event.target;
  if (form.getAttribute("method") !== "post") return;
  // The second click of a double click would be refused as stale, and hide that the first one worked.
  if (event.timeStamp - (form.dataset.sentAt ?? -Infinity) < POLL_MILLISECONDS) return event.preventDefault();
  form.dataset.sentAt = event.timeStamp;
  const place = { path: location.pathname, top: scrollY && scrollY - notices.offsetHeight };
  sessionStorage.setItem("place", JSON.stringify(place));
});

function returnToForm() {
  const place = JSON.parse(sessionStorage.getItem("place"));
  sessionStorage.removeItem("place");
  const error = document.querySelector("form .error");
  unfoldAround(error);
  if (place?.top && place.path === location.pathname) scrollTo(0, place.top + notices.offsetHeight);
  if (error) {
    // Never the button, which a second Enter would press before the message was read.
    (error.closest("form").querySelector(FIELDS) ?? error).focus({ preventScroll: true });
    error.scrollIntoView({ block: "nearest" });
  }
}

// A notice stays in sight wherever the page is scrolled to, so it needs a way to close it.
for (const notice of document.querySelectorAll("#notices .notice")) {
  const close = Object.assign(document.createElement("button"), { className: "close", textContent: "×" });
  close.setAttribute("aria-label", "Close this message");
  close.addEventListener("click", () => notice.remove());
  notice.append(close);
  notices.classList.add("pinned");
}

// Live updates. A region is replaced only when the server's version of it changes and nothing in it would be lost.

const served = new Map([...document.querySelectorAll("[data-live]")].map((region) => [region, region.innerHTML]));

document.addEventListener("input", (event) => event.target.toggleAttribute("data-typed", event.target.value !== ""));

// A form that is being filled in also keeps its version, so its answer cannot go to a newer question.
function isInUse(region) {
  const active = document.activeElement;
  const selection = getSelection();
  return (
    region.querySelector("[data-typed], form .error") ||
    (region.contains(active) && active.matches(FIELDS)) ||
    (!selection.isCollapsed && selection.containsNode(region, true))
  );
}

function identity(element) {
  const form = element.closest("form")?.querySelectorAll("[name=form_id], [name=version]") ?? [];
  const name = element.getAttribute("href") ?? (element.querySelector("summary") ?? element).textContent;
  return [element.closest("[id]").id, name, ...[...form].map((field) => field.value)].join("\n");
}

function counterpart(element, region, fresh) {
  const alike = (root) => [...root.querySelectorAll(element.tagName)].filter((one) => identity(one) === identity(element));
  return alike(fresh)[alike(region).indexOf(element)];
}

function update(region, fresh) {
  if (isInUse(region)) return false;
  const active = document.activeElement;
  const focused = active !== region && region.contains(active) ? counterpart(active, region, fresh) : null;
  if (focused === undefined) return false;
  served.set(region, fresh.innerHTML);
  for (const part of region.querySelectorAll("details[open]")) counterpart(part, region, fresh)?.setAttribute("open", "");
  region.replaceChildren(...fresh.childNodes);
  focused?.focus({ preventScroll: true });
  return true;
}

async function refresh() {
  const response = await fetch(location.href);
  if (!response.ok) throw new Error(response.statusText);
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  const changed = [...served.keys()].filter((region) => page.getElementById(region.id).innerHTML !== served.get(region));
  const waiting = changed.filter((region) => !update(region, page.getElementById(region.id)));
  return waiting.length ? "Updating live, except where you are working" : "Updating live";
}

function report(state) {
  const pulse = document.getElementById("pulse");
  if (pulse && pulse.textContent !== state) pulse.textContent = state;
}

async function poll() {
  if (!document.hidden) await refresh().then(report, () => report("Not updating: reload the page"));
  setTimeout(poll, POLL_MILLISECONDS);
}

if (served.size) {
  report("Updating live");
  setTimeout(poll, POLL_MILLISECONDS);
}

// Last, since a browser that blocks storage raises an error in it.
returnToForm();
