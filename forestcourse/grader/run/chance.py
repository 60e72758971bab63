"""Make code that sets no seed draw the same random numbers on every run."""

import os
import random
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import numpy as np


@contextmanager
def repeatable(label: str) -> Iterator[None]:
    """Inside, every generator that is not given a seed gets one that depends only on `label`."""
    source = random.Random(label)
    seed = random.Random.seed

    def seed_from_source(generator: random.Random, a: Any = None, version: int = 2) -> None:
        seed(generator, source.getrandbits(128) if a is None else a, version)

    replacements = [
        (os, "urandom", source.randbytes),
        (random, "_urandom", source.randbytes),  # where `secrets`, and so NumPy, gets its entropy
        (random.Random, "seed", seed_from_source),
        (random, "seed", seed_from_source.__get__(vars(random)["_inst"])),
    ]
    with ExitStack() as undo:
        undo.callback(random.setstate, random.getstate())
        undo.callback(np.random.set_state, np.random.get_state())
        for owner, name, replacement in replacements:
            undo.callback(setattr, owner, name, getattr(owner, name))
            setattr(owner, name, replacement)
        random.seed()
        np.random.seed(source.getrandbits(32))
        yield
