"""Sorting by small integer codes, mostly without comparing them.

A *key* packs a code above the position of the item that has it. Sorting keys sorts the items
without moving them:

    key = [ code, 32 bits | position, 32 bits ]
"""

import math
from typing import NamedTuple

from forestlib._engine.jit import Array, step, unsigned, wide

HANDFUL = 8
FEW_KEYS = 32
PADDING = 2**62  # above every key
MAX_DIGIT_BITS = 11  # 2,048 buckets still fit in the processor's fastest cache
N_BUCKETS = 2**MAX_DIGIT_BITS
HIGHEST_SCORE_CODE = 2**30 - 1


class Sorted(NamedTuple):
    keys: Array


@step
def make_key(code: int, position: int) -> int:
    return wide(code) << 32 | position


@step
def code_of(key: int) -> int:
    return key >> 32 & 0xFFFFFFFF


@step
def position_of(key: int) -> int:
    return wide(key) & 0xFFFFFFFF


@step
def bit_length(number: float) -> int:
    """The exponent of the lowest power of two that is above `number`."""
    return math.frexp(float(number))[1]


@step
def counting_sort(keys: Array, ordered: Array, lowest: int, shift: int, buckets: Array) -> None:
    """Deal the keys into buckets by one digit: the bits of ``key - lowest`` from `shift` up."""
    mask = len(buckets) - 1
    buckets.fill(0)
    for i in range(len(keys)):
        buckets[unsigned((keys[i] - lowest) >> shift & mask)] += 1
    n_before = 0
    for digit in range(len(buckets)):  # from each bucket's size to where it starts
        size = buckets[digit]
        buckets[digit] = n_before
        n_before += size
    for i in range(len(keys)):
        key = keys[i]
        bucket = unsigned((key - lowest) >> shift & mask)
        place = buckets[bucket]
        buckets[bucket] = place + 1
        ordered[place] = key


@step
def radix_sort(keys: Array, spare: Array, low: int, high: int, buckets: Array) -> Sorted:
    """Sort by one digit of the code at a time, lowest digit first."""
    # Wider digits mean fewer passes but more buckets: keep to about as many buckets as keys.
    code_bits = bit_length(high - low)
    widest = min(bit_length(len(keys)) + 1, MAX_DIGIT_BITS)
    n_passes = (code_bits + widest - 1) // widest
    digit_bits = (code_bits + n_passes - 1) // n_passes
    for done in range(n_passes):
        shift = 32 + done * digit_bits
        counting_sort(keys, spare, make_key(low, 0), shift, buckets[: 1 << digit_bits])
        keys, spare = spare, keys
    return Sorted(keys)


@step
def sort_few(keys: Array, n_keys: int, ordered: Array) -> Sorted:
    """A key's place is the number of smaller keys. Quadratic, but with no branch to mispredict."""
    for i in range(n_keys):
        place = 0
        for other in range(n_keys):
            place += keys[other] < keys[i]
        ordered[unsigned(place)] = keys[i]
    return Sorted(ordered)


@step
def sort_keys(keys: Array, spare: Array, low: int, high: int, buckets: Array) -> Sorted:
    """Sort `keys`, whose codes lie in [low, high]. The result is either `keys` or in `spare`."""
    if len(keys) <= FEW_KEYS:
        return sort_few(keys, len(keys), spare[: len(keys)])
    return radix_sort(keys, spare[: len(keys)], low, high, buckets)


@step
def sort_by_score(scores: Array, keys: Array, spare: Array, buckets: Array) -> Sorted:
    """Keys whose positions are those of the `scores`, lowest score first."""
    lowest = math.inf
    highest = -math.inf
    for score in scores:
        lowest = min(lowest, score)
        highest = max(highest, score)
    for i in range(len(scores)):
        code = 0
        if scores[i] > lowest:  # spread the scores over 30 bits
            code = int((scores[i] - lowest) / (highest - lowest) * HIGHEST_SCORE_CODE + 0.5)
        keys[i] = make_key(code, i)
    return sort_keys(keys[: len(scores)], spare, 0, HIGHEST_SCORE_CODE, buckets)
