"""The tree gives what brute force gives, bit for bit."""

import os
import subprocess
import sys

import numba
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from motiondb import MotiondbError
from motiondb.database.feature_set import GROUPS, Features
from motiondb.database.index import Index
from motiondb.database.tree_search import search_one
from motiondb.kernels import dense

SIZES = (1, 2, 15, 16, 17, 255, 256, 257, 1000, 4097)
KINDS = ("walk", "noise", "grid", "copies", "still", "outliers", "offset")
BIASES = ("none", "masked", "few", "nothing", "signed", "whole", "huge")
GUARD = 7.0


@numba.njit(_nrt=False)
def kernel(tree, penalties, factors, query, start, stop, limit, scratch, frames, costs):
    return search_one(tree, penalties, factors, query, start, stop, limit, scratch, frames, costs)


def rows_of(kind, count, columns, random):
    rows = random.standard_normal((count, columns))
    if kind == "walk":
        rows = 0.1 * rows.cumsum(axis=0)
    elif kind == "grid":  # many different rows are equally far
        rows = random.integers(2, size=rows.shape) * (np.arange(columns) % 5 == 0)
    elif kind == "copies":  # and near copies, which only float64 tells apart
        rows = rows[random.integers(min(count, 9), size=count)]
        rows[::2] *= 1 + 1e-6 * random.standard_normal(rows[::2].shape)
    elif kind == "still":
        rows = rows[:1].repeat(count, axis=0)
    elif kind == "outliers":
        rows[random.integers(count)] *= 1e5
    elif kind == "offset":
        rows += 1e5
    return rows.astype(np.float32)


def bias_of(kind, count, random):
    return {
        "none": np.zeros(count),
        "masked": np.where(random.random(count) < 0.5, np.inf, 0),
        "few": np.where(random.random(count) < 3 / count, 0, np.inf),
        "nothing": np.full(count, np.inf),
        "signed": np.where(random.random(count) < 0.2, np.inf, 5 * random.standard_normal(count)),
        "whole": random.integers(-1, 2, count),
        "huge": random.choice([-1e9, -1e9 + 64, 1e20], count),
    }[kind].astype(np.float32)


def check(features, count, kind, biased, weights, k, far, seed):
    random = np.random.default_rng(seed)
    rows, bias = rows_of(kind, count, features.columns, random), bias_of(biased, count, random)
    index = Index(rows, features, random.permutation(count) if seed % 5 == 0 else None)
    factors, penalties = dense(index.factors(weights)), index.penalties(bias)
    scratch = np.append(index.scratch() + np.nan, np.full(64, GUARD, np.float32))
    for turn in range(8):
        query = rows[random.integers(count)] + turn % 2 * far * random.standard_normal(
            rows.shape[1]
        )
        costs = np.cumsum((factors * (rows - query)) ** 2, axis=1)[:, -1] + bias
        start, stop = sorted(random.integers(-2, count + 2, 2).tolist()) if turn > 3 else (0, 0)
        limit = float(random.choice(np.sort(costs)[:40])) if turn % 4 > 1 else np.inf
        best = np.argsort(costs, kind="stable")
        best = best[(costs[best] < limit) & ((best < start) | (best >= stop))][:k]
        out = np.zeros(k, np.int64), np.zeros(k)
        found = kernel(index.tree, penalties, factors, query, start, stop, limit, scratch, *out)
        assert out[0][:found].tolist() == best.tolist()
        assert out[1][:found].tolist() == costs[best].tolist()
    assert (scratch[-64:] == GUARD).all()


@settings(max_examples=150)
@given(
    st.sampled_from([Features(), Features(["a"], [1]), Features(list("abcde"), [0.2, 0.5, 1, 2])]),
    st.sampled_from(SIZES),
    st.sampled_from(KINDS),
    st.sampled_from(BIASES),
    st.dictionaries(st.sampled_from(GROUPS), st.sampled_from([0, 0, 1e-9, 0.5, 1, 2, 1e6])),
    st.sampled_from([1, 1, 2, 7, 300]),
    st.sampled_from([1e-4, 0.3, 3, 1e3, 1e9, 1e40]),
    st.integers(0, 2**32),
)
def test_the_search_equals_brute_force(features, count, kind, biased, weights, k, far, seed):
    check(features, count, kind, biased, weights, k, far, seed)


def test_with_no_weight_at_all_the_bias_and_the_lowest_frame_decide():
    check(Features(), 1000, "walk", "whole", dict.fromkeys(GROUPS, 0), 5, 1, 1)


def test_a_tree_of_four_levels_is_searched_alike():
    check(Features(["a"], [1]), 70_001, "walk", "signed", {"path": 2}, 3, 1, 1)


def test_a_query_that_is_no_number_finds_nothing():
    index = Index(np.ones((40, 27), np.float32), Features())
    given = index.tree, index.penalties(np.zeros(40)), dense(index.factors())
    for value in (np.nan, np.inf):
        out = np.zeros(1, np.int64), np.zeros(1)
        assert kernel(*given, np.full(27, value), 0, 0, np.inf, index.scratch(), *out) == 0


@pytest.mark.parametrize("bias", [np.zeros(39), np.full(40, np.nan), np.full(40, -np.inf), "a"])
def test_a_bias_that_the_kernel_cannot_take_is_refused(bias):
    with pytest.raises(MotiondbError, match="bias"):
        Index(np.ones((40, 27), np.float32), Features()).penalties(bias)


def test_it_is_right_on_a_processor_without_avx2(tmp_path):
    plain = {
        "NUMBA_CPU_NAME": "generic",
        "NUMBA_CPU_FEATURES": "",
        "NUMBA_CACHE_DIR": str(tmp_path),
    }
    done = subprocess.run(
        [sys.executable, __file__], env=os.environ | plain, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    assert len(done.stdout.splitlines()) > 500
    assert "%ymm" not in done.stdout
    assert "%zmm" not in done.stdout


if __name__ == "__main__":
    for number in range(len(KINDS) * len(BIASES)):
        shape, penalty = KINDS[number % len(KINDS)], BIASES[number // len(KINDS)]
        check(Features(), 700, shape, penalty, {"path": number % 3}, 1 + number % 4, 1, number)
    print(*search_one.inspect_asm().values())
