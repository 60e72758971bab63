"""Choose the few sentences of a paragraph that go on a slide."""

import re
from dataclasses import dataclass
from html import escape

from bs4 import Tag

SENTENCE_BREAK = re.compile(
    r"""(?: (?<=[.?!]) | (?<=[.?!][")]) )
    (?<!\.\.\.) (?<!e\.g\.) (?<!i\.e\.) (?<!\bal\.) (?<!\bvs\.) \s+""",
    re.VERBOSE,
)
LEANS_ON_THE_LAST = re.compile(
    r"(This|That|These|Those|It|Its|They|Such|Any such|So|But|Then|Otherwise|Call)\b"
)
PASSAGE = 190  # characters: about two lines of a slide
SHORTEST_PASSAGE = 55


@dataclass
class Sentence:
    html: str = ""
    text: str = ""
    defines_a_term: bool = False


@dataclass
class Excerpts:
    """What a slide keeps of a paragraph, in HTML. Any part may be empty."""

    remark: str  # on the exhibit before the paragraph
    point: str
    lead: str  # into the exhibit after it


def sentences_of(paragraph: Tag) -> list[Sentence]:
    """Split a paragraph, but never inside its code, maths, links or emphasis."""
    sentences = [Sentence()]
    for child in paragraph.children:
        if isinstance(child, Tag):
            sentences[-1].html += str(child)
            sentences[-1].text += child.text
            sentences[-1].defines_a_term |= child.name == "strong"
            continue
        for number, words in enumerate(SENTENCE_BREAK.split(child.text)):
            if number:
                sentences.append(Sentence())
            sentences[-1].html += escape(words, quote=False)
            sentences[-1].text += words
    return [sentence for sentence in sentences if sentence.text.strip()]


def excerpts(paragraph: Tag, *, after_exhibit: bool, before_exhibit: bool) -> Excerpts:
    """The opening, the definitions and the lead-in, with no sentence in two of them."""
    rest = sentences_of(paragraph)
    remark: list[Sentence] = []
    lead: list[Sentence] = []
    is_all_lead = before_exhibit and len(rest) <= 2
    if after_exhibit and not is_all_lead:
        remark = _passage(rest[:-1] if before_exhibit else rest)
        rest = rest[len(remark) :]
    if before_exhibit:
        start = 0 if is_all_lead else len(rest) - len(_passage(rest[::-1]))
        start = _with_what_it_leans_on(rest, start)
        lead = rest[start:]
        rest = rest[:start]
    chosen = _definitions(rest)
    if lead and rest and not (remark or chosen):  # alone, the opening would say too little
        everything = [*rest, *lead]
        chosen = {0, *range(len(rest), len(everything))}
        return Excerpts(remark="", point="", lead=_with_gaps_marked(everything, chosen))
    if not remark:
        opening = rest[:1] if chosen else _passage(rest)
        chosen.update(range(len(opening)))
    return Excerpts(_joined(remark), _with_gaps_marked(rest, chosen), _joined(lead))


def _passage(sentences: list[Sentence]) -> list[Sentence]:
    """The first sentences: enough to say something, and as many more as keep it short."""
    length = 0
    for count, sentence in enumerate(sentences):
        if length >= SHORTEST_PASSAGE and length + len(sentence.text) > PASSAGE:
            return sentences[:count]
        length += len(sentence.text)
    return sentences


def _definitions(sentences: list[Sentence]) -> set[int]:
    chosen: set[int] = set()
    for at, sentence in enumerate(sentences):
        if sentence.defines_a_term:
            chosen.update(range(_with_what_it_leans_on(sentences, at), at + 1))
    return chosen


def _with_what_it_leans_on(sentences: list[Sentence], start: int) -> int:
    """Where to start so that an opening "This" or "It" has something to point at."""
    while start > 0 and LEANS_ON_THE_LAST.match(sentences[start].text):
        start -= 1
    return start


def _with_gaps_marked(sentences: list[Sentence], chosen: set[int]) -> str:
    parts: list[str] = []
    for at in sorted(chosen):
        if parts and at - 1 not in chosen:
            parts.append("…")
        parts.append(sentences[at].html)
    return " ".join(parts)


def _joined(sentences: list[Sentence]) -> str:
    return " ".join(sentence.html for sentence in sentences)
