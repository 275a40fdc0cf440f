"""Joining several vocabularies into one, by spelling. Each is sorted, so one pass over them does it."""

from ngramdb.kernel.buffers import small_integers
from ngramdb.kernel.trie import Trie
from ngramdb.kernel.vocabulary import Strings


class IdMap:
    """Between a store's own ids and the joint ones. Both are in string order, so a range maps to a range."""

    def __init__(self, strings: Strings, most: int) -> None:
        """`most` is the greatest number of joint ids that there can be."""
        self.strings, self.size = strings, 0
        #: The joint id of each own id. For each joint id, how many own ids come before it.
        self.joint_ids, self.before = small_integers(strings.size), small_integers(most + 1)
        self.joint_size = 0

    def joint(self, word: int) -> int:
        return self.joint_ids[word]

    def own(self, word: int) -> int:
        """-1 for a word that the store lacks."""
        if 0 <= word < self.joint_size and self.before[word] < self.before[word + 1]:
            return self.before[word]
        return -1

    def own_ids(self, words: list[int]) -> list[int]:
        return [self.own(word) for word in words]

    def first_from(self, word: int) -> int:
        """The first own id whose joint id is not below this one."""
        return self.before[min(word, self.joint_size)]


def join(columns: list[Strings], distinct: bool) -> list[IdMap]:
    """Number the strings of some sorted columns together. With `distinct`, equal ones share a number."""
    most = sum([column.size for column in columns])
    maps = [IdMap(column, most) for column in columns]
    size = 0
    while True:
        least, holders = None, 0  # a bit for each column whose next string is the least
        for at in range(len(maps)):
            ids = maps[at]
            ids.before[size], ids.joint_size = ids.size, size
            if ids.size < ids.strings.size:
                order = -1 if least is None else _compare(ids.strings, ids.size, least.strings, least.size)
                if order < 0:
                    least, holders = ids, 1 << at
                elif order == 0 and distinct:
                    holders |= 1 << at
        if least is None:
            return maps
        for at in range(len(maps)):
            if holders >> at & 1:
                ids = maps[at]
                ids.joint_ids[ids.size] = size
                ids.size += 1
        size += 1


def _compare(first: Strings, at: int, second: Strings, other: int) -> int:
    start, length = first.offsets[at], first.offsets[at + 1] - first.offsets[at]
    other_start, other_length = second.offsets[other], second.offsets[other + 1] - second.offsets[other]
    for step in range(min(length, other_length)):
        if first.data[start + step] != second.data[other_start + step]:
            return -1 if first.data[start + step] < second.data[other_start + step] else 1
    return length - other_length


def choose_columns(maps: list[IdMap], tries: list[Trie] | None) -> bytearray:
    """For each joint id, a column that has it. With `tries`, the one that has seen the word most."""
    ids = maps[0]
    result = bytearray(b"\xff") * ids.joint_size
    chosen = memoryview(result)
    for column in range(len(maps)):
        ids = maps[column]
        for word in range(ids.size):
            joint = ids.joint_ids[word]
            if chosen[joint] == 255:
                chosen[joint] = column
            elif tries is not None:
                trie, rival, rival_ids = tries[column], tries[chosen[joint]], maps[chosen[joint]]
                if trie.value(1, word, False) > rival.value(1, rival_ids.own(joint), False):
                    chosen[joint] = column
    return result


def gathered(columns: list[Strings], maps: list[IdMap], chosen: bytearray) -> Strings:
    """The string of each joint id, from the column that was chosen for it."""
    offsets = small_integers(len(chosen) + 1)
    data = memoryview(bytearray(sum([len(column.data) for column in columns])))
    ends, joined, size, current = offsets, data, 0, -1
    strings, ids = columns[0], maps[0]
    for joint in range(len(chosen)):
        if chosen[joint] != current:
            current = chosen[joint]
            strings, ids = columns[current], maps[current]
        for at in range(strings.offsets[ids.before[joint]], strings.offsets[ids.before[joint] + 1]):
            joined[size] = strings.data[at]
            size += 1
        ends[joint + 1] = size
    return Strings(offsets, data)


def place_words(places: IdMap, words: "memoryview[int]", ids: IdMap, joined: "memoryview[int]") -> None:
    """Copy a column of a store's word ids into a joined column, as joint ids."""
    for at in range(places.size):
        joined[places.joint(at)] = ids.joint(words[at])
