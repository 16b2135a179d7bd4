"""Which lines of a file each edit brought, and what stood there before, so that an edit can be taken back.

A line that an edit set out to delete is not remembered. A revoked key must not return because its task was tidied away.
"""

from __future__ import unicode_literals

import collections

from . import edits
from .common import packed, unpacked
from .compare import differences

MYPY = False
if MYPY:
    from .common import Json

# `by` is the edit that brought the line, or None for one of the host's own, and `was` what it replaced.
# A line is `by_hand` if someone has since changed it, or put it among the lines of that edit.
Line = collections.namedtuple("Line", "text by was by_hand")


def own(text):
    # type: (bytes) -> Line
    return Line(text, None, (), False)


def bare(text):
    # type: (bytes) -> bytes
    return text.rstrip(b"\r\n")


def original(lines):
    # type: (list[Line]) -> tuple[bytes, ...]
    return tuple(text for line in lines for text in (line.was if line.by else [line.text]))


def replacing(old, texts, by, by_hand):
    # type: (list[Line], list[bytes], str, bool) -> list[Line]
    """Pairs the lines off in order. The last new one stands for all the old ones that are left over."""
    ends = list(range(1, len(texts))) + [len(old)]
    return [Line(text, by, original(old[at : ends[at]]), by_hand) for at, text in enumerate(texts)]


class Lines(object):
    """It never changes."""

    def __init__(self, lines):
        # type: (list[Line]) -> None
        self.lines = lines

    @classmethod
    def recall(cls, memory, data):
        # type: (Json | None, bytes) -> Lines
        """What is left, in a file that now holds `data`, of the lines that `memory` tells of."""
        if not memory:
            return cls([own(text) for text in edits.split_lines(data)])
        lines = [own(text) for text in edits.split_lines(unpacked(memory["text"]))]
        for at, by, was, by_hand in memory["brought"]:
            lines[at] = Line(lines[at].text, by, tuple(unpacked(text) for text in was), by_hand)
        return cls(lines).changed_to(data, None)

    def memory(self):
        # type: () -> Json | None
        ours = ((at, line) for at, line in enumerate(self.lines) if line.by)
        brought = [[at, line.by, [packed(text) for text in line.was], line.by_hand] for at, line in ours]
        return {"text": packed(self.data()), "brought": brought} if brought else None

    def data(self):
        # type: () -> bytes
        texts = [line.text for line in self.lines]
        return b"".join([edits.ended(text) for text in texts[:-1]] + texts[-1:])

    def bringers(self):
        # type: () -> set[str]
        return set(line.by for line in self.lines if line.by)

    def changed_to(self, data, by, is_removal=False):
        # type: (bytes, str | None, bool) -> Lines
        """After a change by the edit `by`, or else by hand."""
        dropped = []
        texts, lines, done = edits.split_lines(data), [], 0  # type: list[bytes], list[Line], int
        for start, end, first, last in differences([bare(it.text) for it in self.lines], list(map(bare, texts))):
            lines += self.lines[done:start]
            new = texts[first:last]
            lines += replacing(self.lines[start:end], new, by, False) if by else self.by_hand(start, end, new)
            if by and not new and not is_removal:
                dropped.append((len(lines), original(self.lines[start:end])))
            done = end
        lines += self.lines[done:]
        # What an edit drops in passing, such as an option's repeats, comes back with the line beside it.
        for at, was in (each for each in dropped if lines and each[1]):
            beside = lines[max(at - 1, 0)]
            both = original([beside]) + was if at else was + original([beside])
            lines[max(at - 1, 0)] = Line(beside.text, beside.by or by, both, beside.by_hand)
        return Lines([line if line.text == text else line._replace(text=text) for line, text in zip(lines, texts)])

    def by_hand(self, start, end, texts):
        # type: (int, int, list[bytes]) -> list[Line]
        old = self.lines[start:end]
        around = set(line.by for line in self.lines[max(start - 1, 0) : end + 1])
        if 0 < start and end < len(self.lines) and len(around) == 1 and self.lines[end].by:
            return replacing(old, texts, self.lines[end].by, True)
        if len(old) == len(texts):
            return [Line(text, line.by, line.was, bool(line.by)) for line, text in zip(old, texts)]
        by = next((line.by for line in old if line.by), None)
        return [Line(text, by, (text,), True) if by else own(text) for text in texts]

    def edited(self, name, edit):
        # type: (str, Json) -> Lines
        before = self.data()
        after = edits.apply(edit, before)
        is_removal = edit.get("state", "absent") == "absent" or edit.get("block") == ""
        return self if after == before else self.changed_to(after, name, is_removal)

    def edited_by_all(self, current):
        # type: (list[tuple[str, Json]]) -> Lines
        lines = self
        for name, edit in current:
            lines = lines.edited(name, edit)
        return lines

    def reverted(self, places):
        # type: (set[int]) -> Lines
        parts = ([own(text) for text in line.was] if at in places else [line] for at, line in enumerate(self.lines))
        return Lines([line for part in parts for line in part])

    def places_of(self, names):
        # type: (set[str]) -> set[int]
        return set(at for at, line in enumerate(self.lines) if line.by in names)

    def disowned(self, places):
        # type: (set[int]) -> Lines
        return Lines([own(line.text) if at in places else line for at, line in enumerate(self.lines)])

    def settled(self, names):
        # type: (set[str]) -> Lines
        """The edits `names` have run, so what they left of a change by hand is the host's own."""
        return self.disowned(set(at for at in self.places_of(names) if self.lines[at].by_hand))

    def withdrawn(self, stale, current, trusts_was):
        # type: (set[str], list[tuple[str, Json]], bool) -> tuple[Lines, bool]
        """Takes back what the `stale` edits brought, and tells whether some of it had to stay.

        A line that a `current` edit is about to replace, or would bring again, stays where it is. Moving it to the
        end of the file could change its meaning.
        """
        places = self.places_of(stale)
        numbered = Lines([Line(line.text, str(at + 1), (), False) for at, line in enumerate(self.lines)])
        untouched = set(line.by for line in numbered.edited_by_all(current).lines)
        without = Lines([own(line.text) for line in self.reverted(places).lines])
        heirs = collections.defaultdict(list)  # type: dict[bytes, list[str]]
        for line in without.edited_by_all(current).lines:
            heirs[bare(line.text)] += [line.by] if line.by else []

        lines, unwanted = list(self.lines), set()
        for at in sorted(place for place in places if str(place + 1) in untouched):
            if heirs[bare(lines[at].text)]:
                lines[at] = lines[at]._replace(by=heirs[bare(lines[at].text)].pop(0), by_hand=False)
            else:
                unwanted.add(at)
        unsure = set(lines[at].by for at in unwanted if lines[at].by_hand or (lines[at].was and not trusts_was))
        staying = set(at for at in unwanted if lines[at].by in unsure)
        going = unwanted - staying
        going -= set(at for at in going if heads_others(lines, at, going))
        return Lines(lines).disowned(staying).reverted(going), bool(unsure)


def heads_others(lines, at, going):
    # type: (list[Line], int, set[int]) -> bool
    """Whether a line is the heading of an INI section that `ini_file` added, and in which other options now stand."""
    if not (lines[at].by.startswith("ini_file ") and lines[at].text.startswith(b"[")):
        return False
    for later in range(at + 1, len(lines)):
        if lines[later].text.startswith(b"["):
            break
        if later not in going and lines[later].text.strip():
            return True
    return False
