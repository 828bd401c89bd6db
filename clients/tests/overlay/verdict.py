"""When the overlay may differ from the vendor.

Only if the vendor's outcome in that very case is faulty on its face, and the overlay's is what NumPy computes. An
output that is whole and agrees with itself is a convention, which the overlay must follow whatever NumPy says.
"""

import hashlib
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from documented import Result
from side import POISON, Array, Broken, Refused

Outputs = dict[str, Array]
Outcome = Outputs | Refused | Broken
Expectation = Callable[[], Result] | None

SAME, EXCUSED, DIFFERS = "same", "excused", "DIFFERS"


class Verdict(NamedTuple):
    kind: str
    detail: str = ""


def digest(outcome: Outcome) -> str:
    if not isinstance(outcome, dict):
        return str(outcome)
    return " ".join(f"{name}:{hashlib.sha1(outcome[name].tobytes()).hexdigest()}" for name in sorted(outcome))


def bytes_of(array: Array) -> Array:
    return np.frombuffer(array.tobytes(), np.uint8).reshape(len(array), array.itemsize)


def difference(first: Outcome, second: Outcome) -> str:
    """Empty if there is none."""
    if not isinstance(first, dict) or not isinstance(second, dict):
        endings = ["success" if isinstance(outcome, dict) else str(outcome) for outcome in (first, second)]
        return " / ".join(endings) if endings[0] != endings[1] else ""
    parts = [f"only one has {name}" for name in first.keys() ^ second.keys()]
    for name, a, b in ((name, first[name], second[name]) for name in sorted(first.keys() & second.keys())):
        if a.nbytes != b.nbytes:
            parts.append(f"{name}: {len(a)} / {len(b)} elements")
        elif a.tobytes() != b.tobytes():
            at = np.flatnonzero((bytes_of(a) != bytes_of(b)).any(axis=1))
            shown = at[:4]
            parts.append(
                f"{name}: {len(at)} of {len(a)} differ, at {shown.tolist()} {a[shown].tolist()} / {b[shown].tolist()}"
            )
    return "; ".join(parts)


def defect(theirs: Outcome, expected: Result) -> str | None:
    if not isinstance(theirs, dict):
        return str(theirs) if isinstance(theirs, Broken) else None
    for name, array in theirs.items():
        left, meant = ((bytes_of(part) == POISON).all(axis=1) for part in (array, expected.outputs[name]))
        if left.any() and not meant.any():
            return f"leaves {left.sum()} of {len(array)} {name} unwritten"
    offsets, indices = theirs.get("offsets"), theirs.get("indices")
    if offsets is not None and offsets[0] != expected.base:
        return f"starts its offsets at {offsets[0]} in base {expected.base}"
    if offsets is not None and indices is not None:
        if offsets[-1] - offsets[0] != len(indices):
            return f"counts {len(indices)} entries, but its offsets span {offsets[-1] - offsets[0]}"
        if ((indices < expected.base) | (indices >= expected.base + expected.width)).any():
            return f"has indices from {indices.min()} to {indices.max()} for {expected.width} columns"
    return None


def judge(theirs: Outcome, ours: Outcome, expect: Expectation, check_numpy: bool = False) -> Verdict:
    if isinstance(ours, Broken):
        return Verdict(DIFFERS, f"the overlay: {ours}")
    apart = difference(theirs, ours)
    if expect is None or (not apart and not (check_numpy and isinstance(ours, dict))):
        return Verdict(DIFFERS, f"vendor / overlay: {apart}") if apart else Verdict(SAME)
    expected = expect()
    if wrong := difference(expected.outputs, ours):
        return Verdict(DIFFERS, f"NumPy / overlay: {wrong}. Vendor / overlay: {apart or 'the same'}")
    if not apart:
        return Verdict(SAME)
    if fault := defect(theirs, expected):
        return Verdict(EXCUSED, f"the vendor: {fault}" + (f" ({apart})" if isinstance(theirs, dict) else ""))
    return Verdict(DIFFERS, f"the vendor shows no fault; vendor / overlay: {apart}")


def judge_crash(fault: str, our_digest: str, expect: Expectation) -> Verdict:
    """For a case in which the vendor's call ended the process."""
    if expect is not None and digest(expect().outputs) == our_digest:
        return Verdict(EXCUSED, f"the vendor crashes, {fault}")
    return Verdict(DIFFERS, f"the vendor crashes, {fault}; and NumPy does not confirm the overlay's outcome")
