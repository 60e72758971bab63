"""Call a learner's code on a task's inputs. This is the part that runs in the learner's process.

A request goes in and a reply comes out, both plain JSON. The request holds no expected result.
"""

import json
import linecache
import traceback
from contextlib import redirect_stdout
from types import FunctionType, SimpleNamespace
from typing import Any

import numpy as np

from forestcourse.grader.key import Key, TaskKey, fresh_case, public_functions, visible
from forestcourse.grader.mark.plain import NotPlain, encode, plain
from forestcourse.grader.run.borrowing import borrowed
from forestcourse.grader.run.cells import Printed, silence
from forestcourse.grader.run.history import describe_code, overwritten
from forestcourse.grader.run.timelimit import OutOfTime, within

Message = dict[str, Any]
LONGEST_ERROR = 300
BLANK = "..."  # in a reply, an entry of an answer that is not filled in yet


def request_for(key: Key, task: TaskKey, with_stand_ins: bool) -> Message:
    return {
        "name": task.name,
        "own_names": task.own_names or [task.name],
        "is_answer": task.is_answer,
        "seconds": task.seconds,
        "allow": task.allow,
        "forbid": task.forbid,
        "code": key.public_code,
        "probe": task.probe,
        "stand_ins": task.stand_ins if with_stand_ins else {},
        "cases": [visible(case) for case in task.cases],
    }


def attempt(notebook: dict[str, Any], request: Message) -> Message:
    """Reply with an outcome for each case, or with the reason why there are none."""
    name = request["name"]
    if name not in notebook:
        return {"missing": True}
    if not callable(notebook[name]) and (line := overwritten(notebook).get(name)):
        return {"overwritten": {name: line}}
    public = public_functions(request["code"])
    own = {earlier: notebook[earlier] for earlier in request["stand_ins"] if earlier in notebook}
    notebook.update({earlier: public[other] for earlier, other in request["stand_ins"].items()})
    outcomes: list[Message] = []
    printed: list[Printed] = []  # for each case

    def run_cases() -> None:
        for case in request["cases"]:
            inputs = fresh_case(case)
            printed.append(Printed())
            with redirect_stdout(printed[-1]):  # type: ignore[type-var]
                outcome = _outcome(notebook, request, inputs)
            outcomes.append(outcome | {"changed": _changed(case, inputs)})
            if outcomes[-1].get("error") == MemoryError.__name__:
                return

    try:
        with silence():
            if loan := borrowed(name, notebook, request["allow"], request["forbid"]):
                return {"borrowed": loan}
            within(request["seconds"], run_cases)
    except OutOfTime as error:
        outcomes.append(describe_error(error, notebook))
    finally:
        for earlier in request["stand_ins"]:
            del notebook[earlier]
        notebook.update(own)
    for outcome, text in zip(outcomes, printed, strict=False):
        outcome["printed"] = text.start()
    code = describe_code(notebook, request["own_names"])
    return {"outcomes": outcomes, "unwritten": _unwritten_methods(notebook.get(name)), **code}


def _changed(case: dict[str, Any], inputs: SimpleNamespace) -> list[str]:
    """The lists, dictionaries and arrays among the inputs that the call has altered."""

    def differs(name: str) -> bool:
        try:  # as text, in which NaN equals NaN
            return json.dumps(encode(getattr(inputs, name))) != json.dumps(case[name])
        except (NotPlain, RecursionError):
            return True

    mutable = [
        n for n, value in vars(inputs).items() if isinstance(value, list | dict | np.ndarray)
    ]
    return [name for name in mutable if name in case and differs(name)]


def _with_blanks(answer: Any) -> Any:
    if isinstance(answer, dict):
        return {name: _with_blanks(entry) for name, entry in answer.items()}
    if isinstance(answer, list | tuple):
        return [_with_blanks(entry) for entry in answer]
    return BLANK if answer is ... else answer


def _unwritten_methods(work: Any) -> list[str]:
    members = vars(work) if isinstance(work, type) else {}
    return [
        name
        for name, member in members.items()
        if isinstance(member, FunctionType) and "NotImplementedError" in member.__code__.co_names
    ]


def _outcome(notebook: dict[str, Any], request: Message, case: SimpleNamespace) -> Message:
    work = notebook[request["name"]]
    try:
        if request["is_answer"]:
            result = _with_blanks(work)
        elif request["probe"]:
            probe = public_functions(request["code"])[request["probe"]]
            result = probe(SimpleNamespace(**{str(n): v for n, v in notebook.items()}), case)
        else:
            result = work(*vars(case).values())
        return {"value": encode(plain(result))}
    except NotPlain as error:
        return {"not_plain": str(error)}
    except (Exception, SystemExit) as error:
        return describe_error(error, notebook)


def describe_error(error: BaseException, notebook: dict[str, Any]) -> Message:
    """An error, placed at the last line of the learner's own that it passed through."""
    report = {"error": type(error).__name__, "message": str(error)[:LONGEST_ERROR]}
    if isinstance(error, SyntaxError):
        text = (error.text or "").strip()[:LONGEST_ERROR]
        return {**report, "message": error.msg, "line": error.lineno, "text": text}
    place: Message = {}
    for frame, line in traceback.walk_tb(error.__traceback__):
        if frame.f_globals is notebook and line is not None:
            text = linecache.getline(frame.f_code.co_filename, line).strip()[:LONGEST_ERROR]
            if frame.f_code.co_name != "<module>" or not place:
                place = {"function": frame.f_code.co_qualname, "line": line, "text": text}
    if "not callable" in report["message"]:
        lost = overwritten(notebook).items()
        place["overwritten"] = {n: line for n, line in lost if f"{n}(" in place.get("text", "")}
    return report | place
