"""Turn the blocks of a lesson's section into pieces, each of which appears at one click."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum, auto
from math import ceil

from bs4 import BeautifulSoup, Tag

from forestcourse.website.slides.prose import excerpts, sentences_of

# Heights are estimates, in lines of a slide's text. deck.js shrinks a slide that is fuller.
CHARACTERS_IN_A_LINE = 85
GAP = 0.5
CODE_LINE = 0.75
TABLE_ROW = 1.0
EQUATION_ROW = 2.2
MAX_CODE_LINES = 18
MAX_LINES_UNCUT = 22


class Kind(StrEnum):
    POINT = auto()
    REMARK = auto()  # on the piece before it
    PROMPT = auto()
    BLOCK = auto()  # an equation, table, list, call-out or code
    OUTPUT = auto()
    FIGURE = auto()
    QUIZ = auto()
    ASIDE = auto()  # only for the notes


@dataclass
class Piece:
    kind: Kind
    html: str
    height: float = 0
    lead: str = ""
    notes: str = ""

    @property
    def height_with_lead(self) -> float:
        return self.height + (_text_height(self.lead) if self.lead else 0)


def pieces_of(section: Tag, *, every_sentence: bool = False) -> list[Piece]:
    """A section's pieces, without those of its subsections."""
    blocks = list(_blocks(section))
    pieces: list[Piece] = []
    lead = notes = ""
    for at, block in enumerate(blocks):
        if isinstance(block, Piece):
            block.lead = lead or block.lead
            block.notes = notes + block.notes
            lead = notes = ""
            pieces.append(block)
        elif every_sentence:
            pieces += [_text(Kind.POINT, each.html, block) for each in sentences_of(block)]
        else:
            kept = excerpts(
                block,
                after_exhibit=_is_exhibit(blocks, at - 1),
                before_exhibit=_is_exhibit(blocks, at + 1),
            )
            parts = {Kind.REMARK: kept.remark, Kind.POINT: kept.point}
            pieces += [_text(kind, html, block) for kind, html in parts.items() if html]
            lead = kept.lead
            notes = str(block) if lead else ""
    return pieces


def _is_exhibit(blocks: list[Tag | Piece], at: int) -> bool:
    block = blocks[at] if 0 <= at < len(blocks) else None
    return isinstance(block, Piece) and block.kind != Kind.ASIDE


def _blocks(parent: Tag) -> Iterator[Tag | Piece]:
    """Paragraphs as they are, and everything else as pieces."""
    for block in parent.select(":scope > :not(section, summary, h1, h2, h3, h4, h5, h6)"):
        if block.name == "p":
            yield block
        elif block.css.match(".course-answer"):
            yield from _blocks(block)
        elif block.name == "details":
            block["open"] = ""
            yield Piece(Kind.ASIDE, "", notes=str(block))
        elif block.css.match(".cell"):
            yield from _cell(block)
        elif block.css.match(".course-predict, .course-try"):
            yield Piece(Kind.PROMPT, str(block), _height(block))
        elif block.text.strip() or block.select_one("img"):
            yield from _exhibit(block, Kind.BLOCK)


def _cell(cell: Tag) -> Iterator[Piece]:
    outputs = cell.select(".cell_output > *")
    code = cell.select_one(":scope > .cell_input")  # folded code lies deeper
    if code:
        is_long = len(code.text.strip().splitlines()) > MAX_CODE_LINES
        is_the_subject = cell.css.match(".tag_try-it, .tag_answer")
        is_a_listing = cell.select_one(".cell_output > .highlight-python")
        if not is_a_listing and (is_the_subject or not is_long):
            yield from _exhibit(code, Kind.BLOCK)
    source = ""
    for output in outputs:
        if output.css.match("p:has(+ .highlight-python)"):
            source = f'<p class="source">{output.text.removesuffix(":")}</p>'
        elif source:
            for piece in _exhibit(output, Kind.BLOCK):
                piece.html += source
                yield piece
        else:
            yield from _exhibit(output, Kind.OUTPUT)


def _exhibit(block: Tag, kind: Kind) -> Iterator[Piece]:
    if quiz := block.select_one(".course-quiz"):
        key = quiz.select(".key")[0].extract()
        yield Piece(Kind.QUIZ, str(quiz), notes=f"<p>{key.decode_contents()}</p>")
    elif figure := block.select_one(".course-explorable, img"):
        yield Piece(Kind.FIGURE, str(figure))
    elif block.name == "div" and (code := block.select_one("pre")):
        for lines in _screenfuls(code.decode_contents().rstrip().splitlines()):
            html = '<div class="highlight"><pre>{}</pre></div>'.format("\n".join(lines))
            yield Piece(kind, html, len(lines) * CODE_LINE + 2 * GAP)
    else:
        yield Piece(kind, str(block), _height(block))


def _screenfuls(lines: list[str]) -> Iterator[list[str]]:
    """Cut long code between functions if possible, or else at a blank line or in the middle."""
    starts = [at for at in range(2, len(lines)) if lines[at] and not lines[at - 1]]
    if len(lines) <= MAX_LINES_UNCUT:
        yield lines
        return
    middle = len(lines) // 2
    cut = min(starts, key=lambda at: (lines[at].startswith(" "), abs(at - middle)), default=middle)
    yield from _screenfuls("\n".join(lines[:cut]).rstrip().splitlines())
    yield from _screenfuls(lines[cut:])


def _text(kind: Kind, html: str, paragraph: Tag) -> Piece:
    return Piece(kind, f"<p>{html}</p>", _text_height(html), notes=str(paragraph))


def _text_height(html: str) -> float:
    return ceil(len(BeautifulSoup(html, "html.parser").text) / CHARACTERS_IN_A_LINE) + GAP


def _height(block: Tag) -> float:
    if rows := block.select("tr"):
        return sum(ceil(len(row.text) / CHARACTERS_IN_A_LINE) for row in rows) * TABLE_ROW + GAP
    if block.css.match(".math"):
        return (1 + block.text.count(r"\\")) * EQUATION_ROW + GAP
    return sum(_text_height(str(part)) for part in block.select("p, div.math")) + 2 * GAP
