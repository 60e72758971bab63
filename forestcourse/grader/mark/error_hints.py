"""What Python's and NumPy's commonest errors mean, for somebody who meets them the first time."""

import re

NEEDS_AN_ARRAY = (
    "A plain list is being used as if it were a NumPy array. Convert it first, with np.asarray."
)

# The first pattern that is found in "Type: message" wins.
MEANINGS = {
    "^NotImplementedError": "This input reaches a `raise NotImplementedError`. Replace that line.",
    "^(Indentation|Tab)Error": "The lines of one block must all start with the same spaces.",
    "^SyntaxError": "Python cannot read this cell. Look for a missing bracket, colon or comma, "
    "on that line or the one before.",
    "^UnboundLocalError": "That variable is read before it has been set. Is it set only inside an "
    "`if` or a loop that this input skips, or does it share its name with a function?",
    "^NameError": "Python knows no such name. Check its spelling, and that the cell which "
    "defines or imports it has been run.",
    "^RecursionError": "The function calls itself without end. It needs a case that returns with "
    "no further call, and every call must get a smaller problem.",
    "^ZeroDivisionError": "Something that you divide by is 0 for this input. Deal with that case "
    "before you divide.",
    "math domain error|expected a (positive|nonnegative) input": "A logarithm is being taken of 0, "
    "or a logarithm or square root of a negative number. Deal with that case first.",
    "NoneType": "A value is None. Either a function ends without `return`, or it returns None for "
    "this input and that needs testing for. Methods such as sort, shuffle and append return None.",
    "not callable": "A name is followed by round brackets but holds no function. Have you used a "
    "function's name for a variable, or written ( ) for [ ]?",
    "'list' object has no attribute|'bool' object has no attribute|only integer scalar arrays"
    "|list indices .* not (tuple|list)|can't multiply sequence|(operand|supported between).*'list'"
    "|can only concatenate list": NEEDS_AN_ARRAY,
    r"bitwise_xor|for \^": "In Python a power is written **, not ^.",
    "truth value of an": "`if`, `and`, `or`, `min` and `max` need one True or False, and got an "
    "array. To work entry by entry, use np.minimum, np.maximum, & and |, as in (a < x) & (x < b). "
    "To get one answer, use .any() or .all().",
    "boolean index did not match": "A mask of True and False must be as long as the array that it "
    "selects from. Has one of them been cut down to fewer rows, and the other not?",
    "broadcast|inhomogeneous|mismatch in its core|not aligned|must match exactly|same shape"
    "|same length": "Two arrays that are combined here have different shapes. Print the .shape "
    "of each.",
    "^AxisError|too many indices|invalid index to scalar|too deep": "That array has a different "
    "number of dimensions from what this line assumes. Print its .shape.",
    "out of bounds|out of range": "A position is past the end. Positions run from 0 to the length "
    "minus 1. Is a loop one too long, or is a label or a value being used as a position?",
    "used as indices|only integers, slices|indices must be|interpreted as an integer": "Positions "
    "and sizes must be integers. Is this one a float, from / or np.zeros, or a string?",
    "^KeyError": "The dictionary has no such key. Check the spelling, and whether every "
    "dictionary that gets here has it: a leaf has fewer keys than other nodes.",
    "unpack": "The names on the left of = or after `for` do not match the number of values. Print "
    "what is being unpacked.",
    "zero-size array|empty sequence|argument is empty|from empty|cannot be empty": "This input "
    "leaves nothing to choose from. Test for an empty list or array first.",
    "positional argument|keyword argument|multiple values for": "A call does not match the `def` "
    "of its function. Compare their arguments, and keep the `def` line that you were given.",
    "does not support item assignment": "A tuple or a number cannot be changed in place. Make a "
    "new one, or use a list.",
    "Cannot cast|no negative elements|invalid literal|could not convert string": "The values are "
    "of the wrong type for this step. Labels need not be 0, 1, 2, and an array of integers cannot "
    "hold fractions.",
    "Generator' object has no attribute": "A NumPy generator has the methods integers, random, "
    "uniform, choice and permutation. It has no randint, rand or sample.",
    "has no attribute": "That object has nothing of that name. Check the spelling, what kind of "
    "object it is, and that anything you keep for later is stored as `self.name`.",
    "not subscriptable|not iterable|has no len": "A single value is being used as if it were a "
    "list. Print it. To repeat something n times, write `for _ in range(n)`.",
    "unhashable": "A list or an array cannot be a dictionary's key or go into a set. Use one of "
    "its entries, or a tuple.",
    "unsupported operand|not supported between|did not contain a loop": "These two values are of "
    "kinds that cannot be combined. Print both: is one a whole pair, or a label, by mistake?",
}


def meaning_of(error: str, message: str) -> str:
    text = f"{error}: {message}"
    return next((meaning for sign, meaning in MEANINGS.items() if re.search(sign, text)), "")
