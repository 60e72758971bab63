"""A Sphinx extension that aims links to other pages: at an entry, or at nothing if it is absent."""

import re
from pathlib import Path
from typing import Any

from docutils import nodes
from sphinx import addnodes
from sphinx.application import Sphinx
from sphinx.transforms.post_transforms import SphinxPostTransform
from sphinx.util.nodes import make_refnode

from forestcourse.notebooks import read
from forestcourse.website import glossary
from forestcourse.website.doctrees import notes_of

REFERENCES = "chapters/references"
SURNAME_OR_YEAR = re.compile(r"\b(?:\d{4}[a-z]?|[^\W\d][\w-]+)\b")


def note_references(app: Sphinx, doctree: nodes.document) -> None:
    """Give each work of the references an anchor made of its authors and year."""
    if app.env.docname != REFERENCES:
        return
    works = notes_of(app.env, REFERENCES).setdefault("works", {})
    for heading in doctree.findall(nodes.term):
        words = _authors_and_year(heading.astext())
        anchor = nodes.make_id("-".join(words))
        heading["ids"].append(anchor)
        works[anchor] = words


def cited_work(citation: str, works: dict[str, list[str]]) -> str | None:
    """The anchor of the work with the citation's first author and year, and its other authors."""
    cited = _authors_and_year(citation)
    matches = [
        anchor
        for anchor, words in works.items()
        if cited and (words[0], words[-1]) == (cited[0], cited[-1]) and set(cited) <= set(words)
    ]
    exact = [anchor for anchor in matches if works[anchor] == cited]
    if exact and "others" not in citation:
        return exact[0]
    return max(matches, key=lambda anchor: len(works[anchor]), default=None)


def _authors_and_year(text: str) -> list[str]:
    return [
        word for word in SURNAME_OR_YEAR.findall(text) if word[0].isdigit() or word != word.lower()
    ]


class AimLinks(SphinxPostTransform):
    """Resolve the links to pages that MyST would send to the top of one, or warn about."""

    default_priority = 8  # MyST resolves links at 9

    def run(self, **kwargs: Any) -> None:
        for link in list(self.document.findall(addnodes.pending_xref)):
            if (link["reftype"], link["refdomain"]) != ("myst", "doc"):
                continue
            page = link["reftarget"]
            if page not in self.env.found_docs:
                link.replace_self(self.words_for_left_out_page(link))
            elif not link["reftargetid"] and (anchor := self.entry(page, link.astext())):
                builder = self.app.builder
                link.replace_self(
                    make_refnode(builder, link["refdoc"], page, anchor, link.children)
                )

    def entry(self, page: str, words: str) -> str | None:
        if page == REFERENCES:
            return cited_work(words, notes_of(self.env, REFERENCES)["works"])
        if page == glossary.GLOSSARY:
            entry = glossary.entries(self.env).get(glossary.key(words))
            return entry.anchor if entry else None
        return None

    def words_for_left_out_page(self, link: addnodes.pending_xref) -> nodes.inline:
        """MyST has seen that the file exists, so it is `_toc.yml` that leaves it out."""
        if link["refexplicit"]:
            return nodes.inline("", "", *link[0].children)
        stem = Path(self.env.srcdir, link["reftarget"])
        notebook = stem.with_name(f"{stem.name}.ipynb")
        if notebook.is_file():
            text = read(notebook).cells[0].source
        else:
            text = stem.with_name(f"{stem.name}.md").read_text(encoding="utf-8")
        return nodes.inline("", text.partition("\n")[0].lstrip("# "))


def setup(app: Sphinx) -> dict[str, Any]:
    app.connect("doctree-read", note_references)
    app.add_post_transform(AimLinks)
    return {"parallel_read_safe": False}
