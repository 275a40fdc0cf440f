"""What each edit costs: the negative logarithm of the chance that a person makes it, in tenths.

Letters are known by their plain ASCII code. OTHER is any letter that has none, so other alphabets get the
general costs, with doubled and swapped letters still cheap. MARK is a mark that people leave out.
"""

from functools import cache
from itertools import permutations, product

OTHER, MARK = 0, 1

COSTS = {
    "undoubled": 25,  # realy
    "doubled": 30,  # untill
    "swapped": 40,  # recieve
    "accent": 10,  # one letter for the same with another mark
    "vowel for vowel": 45,
    "like sound": 55,
    "like spelling": 45,  # of a sound that takes several letters: fone
    "neighbouring key": 65,
    "other letter": 85,
    "mark left out": 10,
    "hyphen left out": 35,
    "vowel left out": 30,
    "quiet letter left out": 40,
    "letter left out": 45,
    "vowel added": 50,
    "quiet letter added": 65,
    "letter added": 75,
    "first letter": 20,  # on top, for each edit of the word, as people seldom get it wrong
    "unfinished": 45,  # on top, where the word is yet to be finished
    "space left out": 50,
    "space mistyped": 70,  # as a key beside it
}
BESIDE_SPACE = "cvbnm"

#: Letters as they are meant, and as they are typed by ear. Neither is longer than four.
LIKE_SPELLINGS = [
    (meant, typed)
    for meant, others in {
        "ph": "f", "f": "ph", "gh": "f", "ugh": "f w", "ough": "o u", "augh": "o", "igh": "i y",
        "ight": "ite", "ti": "sh", "ci": "sh s", "si": "sh", "sh": "ti", "qu": "kw", "x": "ks cs",
        "cks": "x", "cc": "x", "dg": "j", "ed": "t", "ies": "ys", "ied": "yed", "ves": "fs",
        "our": "er", "ure": "er", "le": "al", "aw": "or", "au": "or", "oul": "u", "th": "f v",
        "kn": "n", "wr": "r", "ce": "s", "se": "z",
    }.items()
    for typed in others.split()
]  # fmt: skip

_VOWELS = "aeiouy"
_QUIET = "hcgnrlw"
_LIKE_SOUNDS = (
    "ckq",
    "csz",
    "kx",
    "sx",
    "gj",
    "gk",
    "fv",
    "vw",
    "bv",
    "bp",
    "dt",
    "mn",
    "lr",
    "st",
    "ct",
    "uw",
)
_KEYBOARD = ("qwertyuiop", "asdfghjkl", "zxcvbnm")
#: No edit makes or mends a digit or a sign, short of this.
_UNLIKELY = 120


def _neighbours() -> list[tuple[str, str]]:
    places = {key: (row, at + row / 2) for row, keys in enumerate(_KEYBOARD) for at, key in enumerate(keys)}
    return [
        (a, b)
        for a, b in permutations(places, 2)
        if abs(places[a][0] - places[b][0]) <= 1 and abs(places[a][1] - places[b][1]) <= 1
    ]


@cache
def like_spellings() -> bytes:
    """Eight bytes for each: four for the letters as meant, and four as typed."""
    return b"".join(side.encode().ljust(4, b"\0") for pair in LIKE_SPELLINGS for side in pair)


@cache
def tables() -> tuple[bytes, bytes, bytes]:
    """The cost of typing b for a, at 128 * a + b; that of leaving each letter out; and of adding it."""
    letters = "".join(_KEYBOARD) + chr(OTHER)
    replaced = bytearray([_UNLIKELY]) * (128 * 128)
    for name, pairs in (
        ("other letter", product(letters, repeat=2)),
        ("neighbouring key", _neighbours()),
        ("like sound", (pair for sounds in _LIKE_SOUNDS for pair in permutations(sounds, 2))),
        ("vowel for vowel", permutations(_VOWELS, 2)),
        ("accent", zip(letters[:-1], letters[:-1], strict=True)),
    ):
        for a, b in pairs:
            replaced[128 * ord(a) + ord(b)] = COSTS[name]
    left_out, added = bytearray([_UNLIKELY]) * 128, bytearray([_UNLIKELY]) * 128
    for kind, members in (("letter", letters), ("quiet letter", _QUIET), ("vowel", _VOWELS)):
        for code in members.encode():
            left_out[code], added[code] = COSTS[f"{kind} left out"], COSTS[f"{kind} added"]
    for code in (ord("'"), MARK):
        left_out[code], added[code] = COSTS["mark left out"], COSTS["vowel added"]
    left_out[ord("-")], added[ord("-")] = COSTS["hyphen left out"], COSTS["vowel added"]
    return bytes(replaced), bytes(left_out), bytes(added)
