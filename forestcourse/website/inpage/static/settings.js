// What the build says about this page: see `page_settings` in extension.py.

export const settings = JSON.parse(document.getElementById("course-settings").textContent);
