"""Multiple-choice questions that answer at once. Each option is a <details>: no script runs."""

from collections.abc import Mapping
from hashlib import sha256
from string import ascii_uppercase

from forestcourse.display.markup import asset, inline, publish


def quiz(question: str, *, right: Mapping[str, str], wrong: Mapping[str, str]) -> None:
    """Ask `question`. `right` holds the one right option, `wrong` the others; each maps to why.

    The options are shuffled by their text, so the order is arbitrary but the same on every run.
    """
    reasons = {**right, **wrong}
    if len(right) != 1 or not wrong or len(reasons) != 1 + len(wrong):
        raise ValueError("A quiz needs one right option, and at least one other that is wrong.")
    if not all(reason.strip() for reason in reasons.values()):
        raise ValueError("Every option of a quiz must say why it is right or wrong.")

    shuffled = sorted(reasons, key=lambda option: _digest(question + option))
    options = dict(zip(ascii_uppercase, shuffled, strict=False))
    choices = key = ""
    for letter, option in options.items():
        kind, verdict = ("right", "Right.") if option in right else ("wrong", "Not quite.")
        reason = inline(reasons[option])
        choices += (
            f'<details class="{kind}" name="quiz-{_digest(question)[:8]}">'
            f"<summary><b>{letter}</b> <span>{inline(option)}</span></summary>"
            f"<div><strong>{verdict}</strong> {reason}</div></details>"
        )
        key += f"<b>{letter} is {kind}.</b> {reason} "
    # An untrusted notebook loses the style sheet, so what matters most is styled in place.
    publish(
        f"<style>{asset('quiz.css')}</style>"
        f'<div class="course-quiz">'
        f'<div class="question" style="font-weight:600">{inline(question)}</div>'
        f'{choices}<div class="key" style="display:none">{key}</div></div>',
        "\n".join(
            [question]
            + [f"  {letter}. {option}" for letter, option in options.items()]
            + ["[Run the cell to answer.]"]
        ),
    )


def _digest(text: str) -> str:
    return sha256(text.encode()).hexdigest()
