// The entry point: start whatever this page has. The editor loads only where there is code to edit.

import { settings } from "./settings.js";

if (settings.course) {
  const { showProgress } = await import("./progress-panel.js");
  showProgress(settings.course);
}
if (settings.lesson) {
  const { followReading } = await import("./reading.js");
  followReading(settings.page);
}
if (settings.runtime && settings.assignment) {
  const { openAssignment } = await import("./assignment.js");
  openAssignment(settings.assignment);
}
if (settings.runtime && document.querySelector(".cell.tag_try-it")) {
  const { openTryIts } = await import("./try-it.js");
  openTryIts(settings.page);
}
