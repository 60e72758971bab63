"""Notice when a learner's function hands its job to a library.

The search follows objects, not spellings, so an alias, a helper function or an import inside the
function hides nothing.
"""

import dis
import functools
import importlib
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any

FORBIDDEN = [
    "forestlib",
    "sklearn.tree",
    "sklearn.ensemble",
    "sklearn.inspection",
    "lightgbm",
    "xgboost",
    "shap",
    "ydf",
]
ALLOWED = ["forestlib.datasets"]


def borrowed(name: str, notebook: dict[str, Any], allow: list[str], forbid: list[str]) -> str:
    """The first forbidden library object that `notebook[name]` can reach, or ''."""
    pending = [notebook[name]]
    seen = {}
    while pending:
        thing = pending.pop()
        if isinstance(thing, MethodType):
            thing = thing.__self__
        if id(thing) in seen or isinstance(thing, ModuleType):
            continue
        seen[id(thing)] = thing  # held, so that its id is not used again
        owner = thing if isinstance(getattr(thing, "__name__", None), str) else type(thing)
        module = str(getattr(owner, "__module__", ""))
        if module != notebook["__name__"]:
            listed = functools.partial(_listed, module, owner.__name__)
            if listed(FORBIDDEN + forbid) and not listed(ALLOWED + allow):
                return f"{module.partition('.')[0]}'s {owner.__name__}"
        pending.extend(_parts(thing, notebook))
    return ""


def _listed(module: str, name: str, entries: list[str]) -> bool:
    return any(entry == name or f"{module}.".startswith(f"{entry}.") for entry in entries)


def _is_own(module: object, notebook: dict[str, Any]) -> bool:
    """Whether this names the notebook, or a helper module or package beside it."""
    if module == notebook["__name__"]:
        return True
    top = str(module).partition(".")[0]
    file = getattr(sys.modules.get(str(module)), "__file__", None)
    if not file or top in ("forestlib", "forestcourse"):
        return False
    return Path(file).with_suffix("").is_relative_to(Path.cwd() / top)


def _parts(thing: Any, notebook: dict[str, Any]) -> Iterator[Any]:
    """What an object holds or refers to, without going inside any library."""
    if isinstance(thing, FunctionType) and _is_own(thing.__globals__.get("__name__"), notebook):
        scope = dict(thing.__globals__)
        for name, cell in zip(thing.__code__.co_freevars, thing.__closure__ or (), strict=True):
            with suppress(ValueError):  # an empty cell
                scope[name] = cell.cell_contents
                yield scope[name]
        yield thing.__defaults__
        yield thing.__kwdefaults__
        yield from _mentioned(thing.__code__, scope, {})
    elif isinstance(thing, type):
        if _is_own(thing.__module__, notebook):
            yield from thing.__bases__
            yield from vars(thing).values()
    elif isinstance(thing, functools.partial):
        yield from (thing.func, thing.args, thing.keywords)
    elif isinstance(thing, property):
        yield thing.fget
    elif isinstance(thing, dict | list | tuple):
        entries = thing.values() if isinstance(thing, dict) else thing
        yield from (entry for entry in entries if not isinstance(entry, int | float | str))
    elif _is_own(type(thing).__module__, notebook):
        yield from (type(thing), getattr(thing, "__dict__", None))
    else:
        yield getattr(thing, "__wrapped__", None)


def _mentioned(code: CodeType, scope: dict[str, Any], imported: dict[str, Any]) -> Iterator[Any]:
    """Every global and import that the code names, following `module.attribute` chains."""
    current = source = None
    previous: Any = None
    for step in dis.get_instructions(code):
        operation = step.opname
        argument = step.argval
        names = argument if isinstance(argument, tuple) and "FAST" in operation else (argument,)
        if operation.startswith(("STORE_FAST", "STORE_DEREF")) and current is not None:
            imported[names[0]] = current
        if operation in ("LOAD_GLOBAL", "LOAD_NAME"):
            current = scope.get(argument)
        elif "LOAD_FAST" in operation or operation == "LOAD_DEREF":
            current = imported.get(names[-1])
        elif operation == "IMPORT_NAME":
            source = _module(argument) if previous else None  # `previous` lists names to take
            current = source or _module(argument.partition(".")[0])
        elif operation == "IMPORT_FROM":
            current = _attribute(source or current, argument)
        elif operation in ("LOAD_ATTR", "LOAD_METHOD"):
            current = _attribute(current, argument)
        elif operation not in ("SWAP", "POP_TOP", "EXTENDED_ARG"):
            current = None
        previous = argument
        yield current
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _mentioned(constant, scope, imported)


def _module(name: str) -> ModuleType | None:
    try:
        return importlib.import_module(name)
    except (ImportError, ValueError):
        return None


def _attribute(module: Any, name: str) -> Any:
    if not isinstance(module, ModuleType):
        return None
    return getattr(module, name) if hasattr(module, name) else _module(f"{module.__name__}.{name}")
