"""How the book arranges tagged cells."""

from nbformat.v4 import new_code_cell, new_markdown_cell, new_output

from forestcourse.website.cells import ANSWER_ENDS, ANSWER_STARTS, arrange


def code(source, *tags):
    printed = new_output("stream", text=f"output of {source}")
    return new_code_cell(source, outputs=[printed], metadata={"tags": list(tags)})


def prose(text, *tags):
    return new_markdown_cell(text, metadata={"tags": list(tags)})


def as_read(cells):
    """What the page holds, in order, with brackets around what is behind an answer's button."""
    parts = []
    for cell in arrange(cells):
        if "remove-input" not in cell.metadata.get("tags", []):
            parts.append({ANSWER_STARTS: "[", ANSWER_ENDS: "]"}.get(cell.source, cell.source))
        parts += [output.text for output in cell.get("outputs", [])]
    return parts


def test_one_button_hides_a_result_and_its_explanation_but_not_the_code():
    cells = [prose("Predict."), code("x", "answer"), prose("Because.", "answer"), prose("Next.")]
    assert as_read(cells) == ["Predict.", "x", "[", "output of x", "Because.", "]", "Next."]


def test_folded_code_goes_behind_the_button_with_its_figure():
    assert as_read([code("x", "answer", "hide-input")]) == ["[", "x", "output of x", "]"]


def test_a_heading_ends_an_answer_and_a_comment_in_code_does_not():
    answer = "Because.\n```python\n# a comment\n```"
    cells = [prose(f"{answer}\n## Next\nMore.", "answer"), prose("## Last", "answer")]
    assert as_read(cells) == ["[", answer, "]", "## Next\nMore.", "## Last"]
