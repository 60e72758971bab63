// Sphinx cuts a search result's excerpt from the text of its page. Give it the prose alone.
const NOT_PROSE = `.cell, div.math, .onlyprint, .course-launch, .course-definition, .course-answer,
  .course-api, .course-taught, .headerlink, script, style`;

Search.htmlToText = (html, anchor) => {
  const page = new DOMParser().parseFromString(html, "text/html");
  for (const part of page.querySelectorAll(NOT_PROSE)) part.remove();
  for (const formula of page.querySelectorAll("span.math")) {
    const tex = formula.textContent.slice("\\(".length, -"\\)".length);
    formula.replaceWith(/[\\_^{]/.test(tex) ? "…" : tex);
  }
  const target = anchor ? page.getElementById(anchor.slice(1)) : null;
  const text = target?.matches("dt") ? target.nextElementSibling : target;
  return (text ?? page.querySelector("article")).textContent;
};
