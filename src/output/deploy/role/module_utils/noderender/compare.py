"""Where two lists of lines differ, in time that grows about as they do."""

from __future__ import unicode_literals

import bisect
import collections
import difflib

MYPY = False
if MYPY:
    Range = tuple[int, int, int, int]

# `difflib` finds the best match, in time that may grow with the cube of the lines.
MOST_PAIRS = 2500


def differences(left, right):
    # type: (list[bytes], list[bytes]) -> list[Range]
    """The start and end in `left`, and those in `right`, of each part that differs."""
    is_small = len(left) * len(right) <= MOST_PAIRS
    found, start, first = [], 0, 0
    for end, last in ([] if is_small else anchors(left, right)) + [(len(left), len(right))]:
        parts = between_anchors(left[start:end], right[first:last])
        found += [(start + a, start + b, first + c, first + d) for a, b, c, d in parts]
        start, first = end + 1, last + 1
    return found


def anchors(left, right):
    # type: (list[bytes], list[bytes]) -> list[tuple[int, int]]
    """The places of the most lines that each side has once, and in the same order."""
    counts = [collections.Counter(left), collections.Counter(right)]
    places = dict((line, at) for at, line in enumerate(right) if counts[0][line] == counts[1][line] == 1)
    ends, earlier = [], {}  # type: list[tuple[int, int]], dict[tuple[int, int], tuple[int, int] | None]
    for pair in ((places[line], at) for at, line in enumerate(left) if line in places):
        length = bisect.bisect(ends, pair)
        earlier[pair] = ends[length - 1] if length else None
        ends[length : length + 1] = [pair]
    chain, link = [], ends[-1] if ends else None
    while link:
        chain.append((link[1], link[0]))
        link = earlier[link]
    return chain[::-1]


def between_anchors(left, right):
    # type: (list[bytes], list[bytes]) -> list[Range]
    most = min(len(left), len(right))
    head = next((at for at in range(most) if left[at] != right[at]), most)
    tail = next((at for at in range(most - head) if left[-1 - at] != right[-1 - at]), most - head)
    left, right = left[head : len(left) - tail], right[head : len(right) - tail]
    if len(left) * len(right) <= MOST_PAIRS:
        changes = difflib.SequenceMatcher(None, left, right, False).get_opcodes() if left or right else []
        parts = [(a, b, c, d) for kind, a, b, c, d in changes if kind != "equal"]
    elif len(left) == len(right):
        parts = [(at, at + 1, at, at + 1) for at in range(len(left)) if left[at] != right[at]]
    else:
        parts = deletions(left, right) or [(c, d, a, b) for a, b, c, d in deletions(right, left)]
        parts = parts or [(0, len(left), 0, len(right))]
    return [(head + a, head + b, head + c, head + d) for a, b, c, d in parts]


def deletions(longer, shorter):
    # type: (list[bytes], list[bytes]) -> list[Range]
    """Nothing, unless deleting lines gives `shorter`."""
    parts, kept = [], 0
    for at, line in enumerate(longer):
        if kept < len(shorter) and line == shorter[kept]:
            kept += 1
        else:
            parts.append((at, at + 1, kept, kept))
    return parts if kept == len(shorter) else []
