"""The differential test means something only if it refuses to excuse what it should not."""

import numpy as np
import pytest
from documented import Result
from side import Broken, Refused, unwritten
from verdict import DIFFERS, EXCUSED, SAME, digest, judge, judge_crash

NEVER_WRITTEN = int(unwritten(1, np.int32)[0])


def outputs(offsets=(1, 2, 3), indices=(4, 1), values=(7, 8)):
    return {"offsets": np.int32(offsets), "indices": np.int32(indices), "values": np.float32(values)}


def expect():
    return Result(outputs(), base=1, width=4)


FAULTY = [
    outputs(indices=(4, NEVER_WRITTEN)),
    outputs(offsets=(0, 1, 2), indices=(3, 0)),
    outputs(offsets=(1, 2, 4)),
    outputs(indices=(5, 1)),
    Broken("writes beyond the end of an array"),
]
OTHER_CONVENTIONS = [outputs(values=(7, 9)), outputs((1, 2, 2), (4,), (7,)), Refused("returns 3")]


@pytest.mark.parametrize("theirs", FAULTY)
def test_a_fault_is_excused_only_if_numpy_confirms_the_overlay(theirs):
    assert judge(theirs, outputs(), expect).kind == EXCUSED
    assert judge(theirs, outputs(), None).kind == DIFFERS
    for ours in OTHER_CONVENTIONS:
        assert judge(theirs, ours, expect).kind == DIFFERS


@pytest.mark.parametrize("theirs", OTHER_CONVENTIONS)
def test_a_convention_must_be_followed(theirs):
    assert judge(theirs, outputs(), expect).kind == DIFFERS
    assert judge(theirs, theirs, expect).kind == SAME


def test_the_overlay_must_not_copy_a_write_out_of_bounds():
    assert judge(FAULTY[-1], FAULTY[-1], expect).kind == DIFFERS


def test_numpy_is_held_to_what_both_agree_on_if_asked():
    assert judge(outputs(), outputs(), expect, check_numpy=True).kind == SAME
    assert judge(OTHER_CONVENTIONS[0], OTHER_CONVENTIONS[0], expect, check_numpy=True).kind == DIFFERS


def test_a_crash_is_excused_only_if_numpy_confirms_the_overlay():
    assert judge_crash("exit -11", digest(outputs()), expect).kind == EXCUSED
    assert judge_crash("exit -11", digest(outputs()), None).kind == DIFFERS
    assert judge_crash("exit -11", digest(OTHER_CONVENTIONS[0]), expect).kind == DIFFERS
