// What the theme does not do. Every page reads well without it.

// A term shows its definition under the pointer, with the focus, or at the first tap.
function defineInPlace(term) {
  const definition = term.nextElementSibling;
  const show = () => {
    definition.showPopover();
    const word = term.getBoundingClientRect();
    const room = document.documentElement.clientWidth - definition.offsetWidth - 8;
    const fitsBelow = word.bottom + definition.offsetHeight < innerHeight;
    const top = fitsBelow ? word.bottom : word.top - definition.offsetHeight;
    definition.style.left = `${scrollX + Math.max(8, Math.min(word.left, room))}px`;
    definition.style.top = `${scrollY + top}px`;
  };
  const hideOnLeaving = (event) => {
    const staying = [term, definition].some((part) => part.contains(event.relatedTarget));
    if (!staying && event.pointerType !== "touch") definition.hidePopover();
  };
  let isTouched = false;
  term.addEventListener("pointerenter", (event) => {
    isTouched = event.pointerType === "touch";
    if (!isTouched) show();
  });
  term.addEventListener("focus", () => term.matches(":focus-visible") && show());
  term.addEventListener("click", (event) => {
    if (!isTouched) return;
    event.preventDefault();
    show();
  });
  for (const part of [term, definition]) {
    part.addEventListener("pointerleave", hideOnLeaving);
    part.addEventListener("focusout", (event) => isTouched || hideOnLeaving(event));
  }
}

// A figure opens in a dialog, large enough to read, where it can be scrolled.
function enlarge(figure) {
  const dialog = document.createElement("dialog");
  dialog.className = "course-enlarged";
  dialog.ariaLabel = "Enlarged figure";
  dialog.innerHTML = '<button autofocus>Close</button><div tabindex="0"><img></div>';
  const image = dialog.querySelector("img");
  image.src = figure.currentSrc;
  image.alt = figure.alt;
  image.style.setProperty("--width", `${figure.getAttribute("width") ?? figure.naturalWidth}px`);
  image.style.setProperty("--shape", figure.naturalWidth / figure.naturalHeight);
  dialog.addEventListener("click", () => dialog.close());
  dialog.addEventListener("keydown", (event) => event.stopPropagation()); // Sphinx takes these keys
  dialog.addEventListener("close", () => dialog.remove());
  document.body.append(dialog);
  dialog.showModal();
  const frame = image.parentElement;
  frame.scrollLeft = (frame.scrollWidth - frame.clientWidth) / 2; // where a tree has its root
}

function makeEnlargeable(figure) {
  figure.tabIndex = 0;
  figure.role = "button";
  figure.title = "Enlarge";
  figure.addEventListener("click", () => enlarge(figure));
  figure.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" && event.key !== " ") return;
    event.preventDefault();
    enlarge(figure);
  });
}

// A box whose contents are too wide says so, and the keyboard can reach it to scroll.
const overflowWatcher = new ResizeObserver((changes) => {
  const boxes = changes.map((change) => change.target);
  const tooWide = new Set(boxes.filter((box) => box.scrollWidth > box.clientWidth + 2));
  requestAnimationFrame(() => {
    for (const box of boxes) {
      box.classList.toggle("course-scrolls", tooWide.has(box));
      if (tooWide.has(box)) box.tabIndex = 0;
    }
  });
});

async function watchForOverflow() {
  await window.MathJax?.startup?.promise;
  await document.fonts.ready;
  const boxes = "pre, div.math, p:has(span.math), .pst-scrollable-table-container, .text_html";
  for (const box of document.querySelectorAll(`article :is(${boxes})`)) overflowWatcher.observe(box);
}

// The theme restores the sidebar's last position, wherever the reader has gone since.
function revealCurrentPage() {
  const entry = document.querySelector(".bd-docs-nav li.current > a");
  const sidebar = entry?.closest(".bd-sidebar-primary");
  if (!sidebar) return;
  const top = entry.getBoundingClientRect().top - sidebar.getBoundingClientRect().top;
  const isInView = top > 0 && top + entry.offsetHeight < sidebar.clientHeight;
  if (!isInView) sidebar.scrollTop += top - sidebar.clientHeight / 2;
}

// During the first build, a page that waits for its figures fetches them when they are ready.
async function reloadWhenReady() {
  const reply = await fetch(location.href);
  const html = await reply.text();
  if (reply.ok && html.includes("</html>") && !html.includes("course-waiting")) location.reload();
  else setTimeout(reloadWhenReady, 2000);
}

document.querySelectorAll(".course-term").forEach(defineInPlace);
document.querySelectorAll("article .cell_output img").forEach(makeEnlargeable);
if (document.querySelector(".course-waiting")) reloadWhenReady();
addEventListener("load", watchForOverflow);
addEventListener("load", revealCurrentPage);
document.querySelector(".primary-toggle")?.addEventListener("click", () => {
  requestAnimationFrame(revealCurrentPage);
});
// On a phone, the list of sections is a drawer that would stay over the section chosen.
document.querySelector("#pst-secondary-sidebar-modal")?.addEventListener("click", (event) => {
  if (event.target.closest("a")) event.currentTarget.close();
});
