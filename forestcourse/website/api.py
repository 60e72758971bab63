"""A Sphinx extension for the API reference: what it lists, and the links that lead to it."""

import re
from typing import Any

from docutils import nodes
from sphinx import addnodes
from sphinx.application import Sphinx
from sphinx.util.nodes import make_refnode

from forestcourse.website.doctrees import ancestors, is_notebook

OUR_IMPORTS = re.compile(r"^from forest(?:lib|course)[\w.]* import (\([^)]*\)|.*)", re.MULTILINE)
ANOTHER_LIBRARY = re.compile(r"(?:scikit-learn|XGBoost|LightGBM)['’]s\s+$")


def link_names(app: Sphinx, doctree: nodes.document, docname: str) -> None:
    """Link each `name` in the prose that the reference lists. A notebook must have imported it."""
    targets = {
        name.rpartition(".")[2]: target
        for name, target in app.env.domaindata["py"]["objects"].items()
        if target.objtype in {"class", "function"} and not target.aliased
    }
    if is_notebook(app.env, docname):
        imported = _imported_names(doctree)
        targets = {name: targets[name] for name in sorted(imported & set(targets))}

    def link_to(name: str) -> nodes.reference:
        target = targets[name]
        label = nodes.literal("", name)
        return make_refnode(app.builder, docname, target.docname, target.node_id, label)

    for literal in list(doctree.findall(nodes.literal)):
        if literal.astext() in targets and _can_be_linked(literal):
            literal.replace_self(link_to(literal.astext()))
    if is_notebook(app.env, docname) and targets:
        summary = nodes.paragraph("", "Look up in the API: ", classes=["course-api"])
        for name in targets:
            summary += [link_to(name), nodes.Text(" ")]
        doctree += summary


def _imported_names(doctree: nodes.document) -> set[str]:
    code = "\n".join(
        cell.astext()
        for cell in doctree.findall(nodes.container)
        if cell.get("nb_element") == "cell_code_source"
    )
    return set(re.findall(r"\w+", " ".join(OUR_IMPORTS.findall(code))))


def _can_be_linked(literal: nodes.literal) -> bool:
    before = literal.previous_sibling()
    if before is not None and ANOTHER_LIBRARY.search(before.astext()):
        return False
    unfit = nodes.reference | nodes.title | addnodes.desc_signature
    return not any(isinstance(each, unfit) for each in ancestors(literal))


def skip_foreign(app: Sphinx, what: str, name: str, member: Any, skip: bool, options: Any) -> bool:
    """Keep the methods that come from scikit-learn's base classes out of the API reference."""
    return skip or (what == "class" and not _is_ours(member))


def _is_ours(member: Any) -> bool:
    function = getattr(member, "fget", member)
    return callable(function) and getattr(function, "__module__", "").startswith("forestlib")


def setup(app: Sphinx) -> dict[str, Any]:
    app.connect("autodoc-skip-member", skip_foreign)
    app.connect("doctree-resolved", link_names)
    return {"parallel_read_safe": True}
