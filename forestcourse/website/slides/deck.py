"""Deal a lesson's pieces onto slides, and write them as one page."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from importlib.resources import files

from bs4 import BeautifulSoup, Tag
from jinja2 import Template
from pygments.formatters import HtmlFormatter

from forestcourse.display.markup import asset
from forestcourse.website.slides.pieces import Kind, Piece, pieces_of

LEFT_OUT = """script, style, .headerlink, .course-launch, .course-definition, .course-api,
    .course-note, .asleep, .tag_claim, .tag_imports"""
TAKEAWAYS = "What to remember"
ROOM = 13  # in lines of text
ROOM_AT_A_PINCH = 16  # to keep code with its prompt, or a run of points together
ROOM_FOR_A_RESULT = 21  # to keep an output with its code
SHORT_OUTPUT = 3
WHOLE_SLIDE = {Kind.FIGURE, Kind.QUIZ}


@dataclass
class Slide:
    heading: str
    anchor: str
    pieces: list[Piece] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    @property
    def layout(self) -> str:
        kind = self.pieces[0].kind
        return kind if kind in WHOLE_SLIDE else "text"

    def has_room_for(self, piece: Piece) -> bool:
        if not self.pieces:
            return True
        if piece.kind == Kind.REMARK:
            return self.layout != Kind.QUIZ
        if piece.kind in {*WHOLE_SLIDE, Kind.PROMPT} or self.layout in WHOLE_SLIDE:
            return False
        is_result = piece.kind == Kind.OUTPUT and not piece.lead
        if is_result and piece.height <= SHORT_OUTPUT:
            return True
        height = sum(each.height_with_lead for each in [*self.pieces, piece])
        if is_result:
            return height <= ROOM_FOR_A_RESULT
        last = self.pieces[-1].kind
        belongs = last == Kind.PROMPT or last == piece.kind == Kind.POINT
        return height <= (ROOM_AT_A_PINCH if belongs else ROOM)


def deck_page(lesson: str, *, course: str, lesson_address: str, mathjax: str) -> str:
    """The deck of the lesson whose article has this HTML, for a file beside the lesson's page."""
    article = BeautifulSoup(lesson, "html.parser")
    _tidy(article, lesson_address)
    title = article.select("h1")[0]
    goals = [quote.extract() for quote in article.select("h1 + blockquote")]
    slides = [slide for section in article.select("section") for slide in _slides_of(section)]
    template = Template(_own("deck.html"), autoescape=True, trim_blocks=True, lstrip_blocks=True)
    colours = HtmlFormatter(style="a11y-high-contrast-light").get_token_style_defs(".highlight")
    return template.render(
        course=course,
        title=title,
        goals=goals,
        slides=slides,
        lesson_address=lesson_address,
        mathjax=mathjax,
        styles=[*colours, asset("explorable.css"), asset("quiz.css"), _own("deck.css")],
        scripts=[asset("explorable.js"), _own("deck.js")],
    )


def _tidy(article: Tag, lesson_address: str) -> None:
    for unwanted in article.select(LEFT_OUT):
        unwanted.extract()
    for link in article.select("a.course-term"):
        link.unwrap()
    for link in article.select("a[href^='#']"):
        link["href"] = f"{lesson_address}{link['href']}"
    for image in article.select("img[style]"):
        del image["style"]
    # A paragraph may be on a slide and in its notes, and an id must not be.
    for tag in article.select("[id]:not(section)"):
        del tag["id"]


def _slides_of(section: Tag) -> Iterator[Slide]:
    heading = section.select("h1, h2, h3, h4, h5, h6")[0]
    slides = [Slide(heading.decode_contents(), str(section["id"]))]
    for piece in pieces_of(section, every_sentence=heading.text == TAKEAWAYS):
        if piece.kind != Kind.ASIDE:
            if not slides[-1].has_room_for(piece):
                slides.append(Slide(slides[-1].heading, slides[-1].anchor))
            slides[-1].pieces.append(piece)
        if piece.notes not in slides[-1].notes:
            slides[-1].notes.append(piece.notes)
    return (slide for slide in slides if slide.pieces)


def _own(name: str) -> str:
    return files(__package__).joinpath(name).read_text(encoding="utf-8")
