// Moves through the deck, fits each slide's text, and shows the notes in a window of their own.

const slides = [...document.querySelectorAll(".slide")];
const byId = (id) => document.getElementById(id);
const SMALLEST_FIT = 0.3;
const SWIPE = 60; // pixels
const NOTES_STYLE = `body { margin: 1.5em; font: 20px/1.5 system-ui, sans-serif; }
  mjx-assistive-mml { display: none; }`;
let place = 0;
let step = 0;
let notesWindow = null;

// What appears click by click: each piece after the first, or a quiz's right answer.
const stepsOf = (slide) => [...slide.querySelectorAll(".piece + .piece, .course-quiz .right")];

function show(newPlace, newStep = 0) {
  place = Math.max(0, Math.min(newPlace, slides.length - 1));
  step = newStep;
  const slide = slides[place];
  slides.forEach((each) => each.classList.toggle("current", each === slide));
  stepsOf(slide).forEach((part, at) => {
    if (part.matches("details")) part.open = at < step;
    else part.classList.toggle("waiting", at >= step);
  });
  byId("place").value = `${place + 1} / ${slides.length}`;
  byId("lesson").hash = slide.dataset.anchor;
  history.replaceState(null, "", `#${place + 1}`);
  showNotes();
}

function next() {
  if (step < stepsOf(slides[place]).length) show(place, step + 1);
  else if (place < slides.length - 1) show(place + 1);
}

function back() {
  if (step > 0) show(place, step - 1);
  else if (place > 0) show(place - 1, stepsOf(slides[place - 1]).length);
}

function moveSlider(by) {
  const slider = slides[place].querySelector("input");
  slider?.stepUp(by);
  slider?.dispatchEvent(new Event("input", { bubbles: true }));
}

function fit(slide) {
  const body = slide.querySelector(".body");
  const boxes = [body, ...body.querySelectorAll("pre")];
  const spills = (box) =>
    box.scrollHeight > box.clientHeight + 1 || box.scrollWidth > box.clientWidth + 1;
  let size = Number(slide.style.getPropertyValue("--fit") || 1);
  while (size > SMALLEST_FIT && boxes.some(spills)) {
    size -= 0.04;
    slide.style.setProperty("--fit", size);
  }
}

function fitAll() {
  for (const slide of slides) {
    slide.style.removeProperty("--fit");
    // Leave room for a quiz's answer, so that the text does not jump when it opens.
    const answer = slide.querySelector(".right:not([open])");
    answer?.toggleAttribute("open");
    fit(slide);
    answer?.toggleAttribute("open");
  }
}

function fillWindow() {
  const deck = document.querySelector(".deck");
  const scale = Math.min(innerWidth / deck.offsetWidth, innerHeight / deck.offsetHeight);
  deck.style.setProperty("--scale", scale);
}

function toggleFullScreen() {
  if (document.fullscreenElement) document.exitFullscreen();
  else document.documentElement.requestFullscreen();
}

function openNotes() {
  notesWindow = open("", "course-notes", "width=640,height=720");
  if (!notesWindow) return;
  notesWindow.document.head.innerHTML = `<title>Speaker notes</title><style>${NOTES_STYLE}</style>`;
  notesWindow.onkeydown = onKey; // the clicker works whichever window has the focus
  showNotes();
}

function showNotes() {
  if (!notesWindow || notesWindow.closed) return;
  const headingOf = (slide) => slide?.querySelector("h1, h2").innerHTML ?? "the end";
  notesWindow.document.body.innerHTML = `<h2>${place + 1}. ${headingOf(slides[place])}</h2>
    ${slides[place].querySelector(".notes").innerHTML}
    <hr><p>Still to appear on this slide: ${stepsOf(slides[place]).length - step}.
    Next: ${headingOf(slides[place + 1])}</p>`;
}

// The maths is already drawn, so the copy needs nothing but itself.
async function saveCopy() {
  await window.MathJax?.startup.promise;
  const copy = document.documentElement.cloneNode(true);
  copy.querySelectorAll("script.maths").forEach((script) => script.remove());
  copy.querySelectorAll("a[href]").forEach((link) => link.setAttribute("href", link.href));
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob(["<!doctype html>", copy.outerHTML], { type: "text/html" }));
  link.download = decodeURIComponent(location.pathname.split("/").pop());
  link.click();
}

const KEYS = {
  ArrowRight: next,
  ArrowDown: next,
  PageDown: next,
  " ": next,
  ArrowLeft: back,
  ArrowUp: back,
  PageUp: back,
  Home: () => show(0),
  End: () => show(slides.length - 1),
  "+": () => moveSlider(1),
  "=": () => moveSlider(1),
  "-": () => moveSlider(-1),
  f: toggleFullScreen,
  n: openNotes,
};

function onKey(event) {
  const action = KEYS[event.key] ?? KEYS[event.key.toLowerCase()];
  const isForSlider = event.target.matches("input") && /^(Arrow|Home|End)/.test(event.key);
  const isForButton = event.target.matches("button, summary") && event.key === " ";
  if (!action || isForSlider || isForButton || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  action();
}

let touchedAt = null;
addEventListener("touchstart", (event) => {
  const isSwipe = event.touches.length === 1 && visualViewport.scale === 1;
  touchedAt = isSwipe && !event.target.matches("input") ? event.touches[0].clientX : null;
});
addEventListener("touchend", (event) => {
  const moved = touchedAt === null ? 0 : event.changedTouches[0].clientX - touchedAt;
  if (moved < -SWIPE) next();
  if (moved > SWIPE) back();
});

const showAddressed = () => show((parseInt(location.hash.slice(1)) || 1) - 1);
addEventListener("hashchange", showAddressed);
addEventListener("resize", fillWindow);
addEventListener("keydown", onKey, { capture: true });
addEventListener("toggle", () => fit(slides[place]), { capture: true });
// After the mouse has moved a slider, a clicker's arrows must move the deck again.
addEventListener("pointerup", () => setTimeout(() => document.activeElement.blur()));
byId("next").onclick = next;
byId("back").onclick = back;
byId("notes").onclick = openNotes;
byId("full").onclick = toggleFullScreen;
byId("save").onclick = saveCopy;
fillWindow();
showAddressed();
if (!window.MathJax) fitAll();
