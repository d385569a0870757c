// Turns to the page of a conversation that has the step in `#step-…`. The server sees no `#`, so it is asked by `?step=`.
"use strict";

function turnToLinkedStep() {
  const conversation = document.querySelector(".conversation");
  const id = location.hash.match(/^#step-(\w+)$/)?.[1];
  if (!conversation || !id || document.getElementById(`step-${id}`)) return;
  const address = new URL(location.href);
  if (address.searchParams.get("step") !== id || address.searchParams.has("page")) {
    address.searchParams.delete("page");
    address.searchParams.set("step", id);
    location.replace(address);
  } else if (conversation.dataset.target !== id) {
    // The step was named by its number, and the server has given its id.
    location.replace(`#step-${conversation.dataset.target}`);
  }
}

window.addEventListener("hashchange", turnToLinkedStep);
turnToLinkedStep();
