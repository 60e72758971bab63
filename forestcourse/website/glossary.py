"""A Sphinx extension that ties each bold term to the glossary, and both to the search."""

import re
from dataclasses import dataclass
from itertools import takewhile
from typing import Any

from docutils import nodes
from sphinx import addnodes
from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment
from sphinx.util.nodes import make_refnode

from forestcourse.website.doctrees import ancestors, is_lesson, notes_of

GLOSSARY = "chapters/glossary"


@dataclass
class Entry:
    """A term of the glossary. Its first name is the headword, and the others are aliases."""

    names: list[str]
    definition: list[nodes.Node]

    @property
    def anchor(self) -> str:
        return nodes.make_id(f"term-{self.names[0]}")


@dataclass(frozen=True)
class Place:
    """The section of a lesson that sets a term in bold."""

    docname: str
    anchor: str
    heading: str


def key(term: str) -> str:
    """What the spellings of a term share: "Out-of-bag errors" is "out of bag error"."""
    letters = re.sub(r"[\W_]", "", term.partition(" (")[0].casefold())
    return re.sub(r"ies$", "y", letters).rstrip("es")


def names_in(heading: str) -> list[str]:
    """The names in an entry's heading, which has the form "headword (alias, alias)"."""
    headword, _, aliases = heading.removesuffix(")").partition(" (")
    return [headword, *filter(None, aliases.split(", "))]


def entries(env: BuildEnvironment) -> dict[str, Entry]:
    """The glossary's entries, by the key of each of their names. A headword beats an alias."""
    listed = notes_of(env, GLOSSARY).get("entries", [])
    aliases = {key(name): entry for entry in listed for name in entry.names[1:]}
    return aliases | {key(entry.names[0]): entry for entry in listed}


def collect(app: Sphinx, doctree: nodes.document) -> None:
    """Note the glossary's entries, or the places where a lesson sets words in bold."""
    docname = app.env.docname
    notes = notes_of(app.env, docname)
    if docname == GLOSSARY:
        items = doctree.findall(nodes.definition_list_item)
        notes["entries"] = [_read_entry(item) for item in items]
    elif is_lesson(app.env, docname):
        notes["bold"] = [(bold.astext(), _place(docname, bold)) for bold in _bold_words(doctree)]


def link(app: Sphinx, doctree: nodes.document, docname: str) -> None:
    if docname == GLOSSARY:
        _link_entries(app, doctree)
    elif is_lesson(app.env, docname):
        _link_terms(app, doctree, docname)


def _read_entry(item: nodes.definition_list_item) -> Entry:
    entry = Entry(names_in(item[0].astext()), [_detached(part) for part in _definition(item)])
    item[0]["ids"].append(entry.anchor)
    return entry


def _definition(item: nodes.definition_list_item) -> list[nodes.Node]:
    """The words of an entry up to the line break before its translations."""
    parts = item.next_node(nodes.paragraph).children
    return list(takewhile(lambda part: not isinstance(part, nodes.raw), parts))


def _detached(part: nodes.Node) -> nodes.Node:
    """A copy that can stand on any page: maths stays maths, and the rest becomes plain text."""
    if isinstance(part, nodes.math | nodes.literal | nodes.emphasis):
        return type(part)("", part.astext())
    return nodes.Text(part.astext())


def _bold_words(doctree: nodes.document) -> list[nodes.strong]:
    """The bold words of the prose. A closing full stop or colon makes them a label, not a term."""
    unfit = nodes.reference | nodes.title | addnodes.pending_xref
    return [
        bold
        for bold in doctree.findall(nodes.strong)
        if not bold.astext().endswith((".", ":"))
        and any(isinstance(each, nodes.section) for each in ancestors(bold))
        and not any(isinstance(each, unfit) for each in ancestors(bold))
    ]


def _place(docname: str, node: nodes.Node) -> Place:
    section = next(each for each in ancestors(node) if isinstance(each, nodes.section))
    is_opening = isinstance(section.parent, nodes.document)
    return Place(docname, section["ids"][0], "" if is_opening else section[0].astext())


def _link_terms(app: Sphinx, doctree: nodes.document, docname: str) -> None:
    glossary = entries(app.env)
    indexed = set()
    for bold in _bold_words(doctree):
        entry = glossary.get(key(bold.astext()))
        if not entry:
            continue
        if entry.anchor not in indexed:
            indexed.add(entry.anchor)
            doctree += _search_entries([*entry.names, bold.astext()], _place(docname, bold).anchor)
        term = make_refnode(app.builder, docname, GLOSSARY, entry.anchor, bold.deepcopy())
        term["classes"].append("course-term")
        more = make_refnode(app.builder, docname, GLOSSARY, entry.anchor, nodes.Text("Glossary"))
        definition = [
            nodes.raw("", '<span class="course-definition" role="note" popover>', format="html"),
            *(part.deepcopy() for part in entry.definition),
            nodes.Text(" "),
            more,
            nodes.raw("", "</span>", format="html"),
        ]
        bold.replace_self([term, *definition])


def _link_entries(app: Sphinx, doctree: nodes.document) -> None:
    places = _places_by_entry(app.env)
    items = doctree.findall(nodes.definition_list_item)
    for item, entry in zip(items, notes_of(app.env, GLOSSARY)["entries"], strict=True):
        taught = places.get(entry.anchor, [])
        if not taught:
            doctree += _search_entries(entry.names, entry.anchor)
            continue
        links = nodes.paragraph(classes=["course-taught"])
        for place in taught:
            title = app.env.titles[place.docname].astext()
            label = nodes.Text(f"{title} › {place.heading}" if place.heading else title)
            links += make_refnode(app.builder, GLOSSARY, place.docname, place.anchor, label)
        item[-1].append(links)


def _places_by_entry(env: BuildEnvironment) -> dict[str, list[Place]]:
    """For each entry's anchor, the first section of each lesson that sets the term in bold."""
    glossary = entries(env)
    places: dict[str, dict[str, Place]] = {}
    for docname in env.collect_relations():  # in reading order
        for words, place in notes_of(env, docname).get("bold", []):
            if entry := glossary.get(key(words)):
                places.setdefault(entry.anchor, {}).setdefault(docname, place)
    return {anchor: list(by_lesson.values()) for anchor, by_lesson in places.items()}


def _search_entries(names: list[str], anchor: str) -> addnodes.index:
    """Sphinx's search puts first a main index entry that is the query, so list the spellings."""
    spellings = {
        re.sub(r"[- ]", joint, name) + ending
        for name in names
        for joint in (r"\g<0>", " ", "-", "")
        for ending in ("", "s")
    }
    return addnodes.index(entries=[("single", each, anchor, "main", None) for each in spellings])


def setup(app: Sphinx) -> dict[str, Any]:
    app.connect("doctree-read", collect)
    app.connect("doctree-resolved", link)
    app.connect("env-updated", lambda app, env: {GLOSSARY} & env.found_docs)  # any lesson alters it
    return {"parallel_read_safe": False}
