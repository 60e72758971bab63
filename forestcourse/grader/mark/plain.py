"""Turn inputs and results into JSON and back. Nothing here can run code, as unpickling would."""

import dataclasses
import sys
from collections.abc import Mapping
from decimal import Decimal
from fractions import Fraction
from typing import Any

import numpy as np

from forestcourse.grader.mark.patterns import Between, Clue, OneOf, Scale, Sealed

PATTERNS = {pattern.__name__: pattern for pattern in (OneOf, Between, Scale, Clue, Sealed)}
SCALARS = (bool, int, float, str, type(None))


class NotPlain(TypeError):
    """A value that is not made of numbers, strings, lists and dictionaries."""


def plain(value: Any) -> Any:
    """The value as lists, dictionaries and scalars, so that a tuple or array equals a list."""
    if type(value) in SCALARS:
        return value
    if isinstance(value, tuple(PATTERNS.values())):
        return type(value)(*plain(list(vars(value).values())))
    if isinstance(value, Mapping):
        return {_hashable(plain(name)): plain(entry) for name, entry in value.items()}
    if isinstance(value, list | tuple | range):
        return [plain(entry) for entry in value]
    if isinstance(value, set | frozenset):
        entries = plain(list(value))
        return sorted(entries, key=lambda entry: (type(entry).__name__, entry))
    if isinstance(value, np.floating | Fraction | Decimal):
        return float(value)
    if isinstance(value, np.generic) or hasattr(value, "__array__"):
        return plain(np.asarray(value).tolist())
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return {f.name: plain(getattr(value, f.name)) for f in dataclasses.fields(value)}
    raise NotPlain(type(value).__name__)


def as_array(value: Any) -> np.ndarray:
    """An array of the value's entries, even if its rows differ in length."""
    return np.array(plain(value), object)


def _hashable(name: Any) -> Any:
    return tuple(map(_hashable, name)) if isinstance(name, list | tuple) else name


def encode(value: Any) -> Any:
    """JSON data from which `decode` rebuilds the value, arrays and frames included."""
    pandas = sys.modules.get("pandas")
    match value:
        case np.generic():
            return value.item()
        case bool() | int() | float() | str() | None:
            return value
        case list():
            return [encode(entry) for entry in value]
        case tuple():
            return {"tuple": encode(list(value))}
        case set() | frozenset():
            return {"set": encode(plain(value))}
        case dict():
            return {"dict": [encode([name, entry]) for name, entry in value.items()]}
        case np.ndarray():
            dtype = "str" if value.dtype.kind == "U" else value.dtype.name
            return {"array": [dtype, list(value.shape), encode(value.ravel().tolist())]}
        case np.random.Generator():
            return {"rng": int(value.integers(10**6))}
        case OneOf() | Between() | Scale() | Clue() | Sealed():
            return {type(value).__name__: encode(list(vars(value).values()))}
    if pandas and isinstance(value, pandas.Series):
        cells = value.astype(object).where(value.notna(), None).tolist()
        return {"series": [encode(value.name), str(value.dtype), encode(cells)]}
    if pandas and isinstance(value, pandas.DataFrame):
        return {"frame": [encode(value[column]) for column in value]}
    raise NotPlain(type(value).__name__)


def decode(data: Any, trusted: bool = True) -> Any:
    """Undo `encode`. Data from a learner's process is not trusted to be more than plain."""
    if isinstance(data, list):
        return [decode(entry, trusted) for entry in data]
    if not isinstance(data, dict):
        return data
    ((kind, content),) = data.items()
    content = decode(content, trusted)
    if kind == "dict":
        return dict(content)
    if kind == "tuple":
        return tuple(content)
    if not trusted:
        raise NotPlain(kind)
    if kind == "set":
        return set(content)
    if kind == "rng":
        return np.random.default_rng(content)
    if kind == "array":
        dtype, shape, cells = content
        return np.array(cells, dtype=dtype).reshape(shape)
    if kind in PATTERNS:
        return PATTERNS[kind](*content)

    import pandas

    if kind == "series":
        name, dtype, cells = content
        return pandas.Series(cells, dtype=dtype, name=name)
    return pandas.concat(content, axis=1)
