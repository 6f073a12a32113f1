"""The C-SVM dual on a precomputed kernel: SMO with second-order selection, as in LIBSVM.

The kernel has `ONE` on its diagonal, so that 16-bit integers can hold it. Few words ever move. Only
their rows are copied, without the columns of words outside the training part, and fit in the cache.

Each choice of a word is one integer maximum, which compiles to vector code. That works because
floats from 0 up sort as their bits do, and the lowest bits can carry the word's index.
"""

import numpy as np
from numba import njit

ONE = 65_535
FAR = np.float32(1e30)
LANES = 64  # arrays are padded to a multiple, so that no loop has a slow remainder
OVERSHOOT = 1.3  # going so far past each pair's optimum saves about a tenth of the steps
MAX_STEPS_PER_WORD = 1000


@njit(inline="always")
def _bits(value: float | np.float32) -> np.int32:
    """Up to a scale and a shift, they are nearly the value's logarithm."""
    return np.float32(value).view(np.int32)


@njit(inline="always")
def _key(merit: np.int32, index: np.int32, index_mask: np.int32) -> np.int32:
    return np.int32(np.int32(merit & ~index_mask) | index)


@njit(cache=True)
def _copy_row(source: np.ndarray, train: np.ndarray, row: np.ndarray) -> None:
    """As `ONE` less the kernel, which is half the curvature along a pair of words."""
    for k in range(len(train)):
        row[k] = source[train[k]]
    for k in range(len(train)):  # a loop of its own is vector code
        row[k] = ONE - row[k]
    for k in range(len(train), len(row)):
        row[k] = 0


@njit(cache=True, fastmath=True, error_model="numpy")
def _optimise(
    kernel: np.ndarray,
    train: np.ndarray,
    rows: np.ndarray,
    is_copied: np.ndarray,
    coefficient: np.ndarray,
    gradient: np.ndarray,
    limit: np.ndarray,
    tolerance: float,
) -> None:
    """Each of the `train` words' coefficients lies between 0 and its signed `limit`."""
    size, zero = len(gradient), np.float32(0)
    indices = np.arange(size, dtype=np.int32)
    index_mask = np.int32((1 << int(np.ceil(np.log2(size)))) - 1)
    # Added to the gradient, these hide the words that cannot move up, or down.
    if_up, if_down = np.empty_like(gradient), np.empty_like(gradient)
    low, high, i = np.empty(size), np.empty(size), np.uint32(0)
    for k in range(size):
        low[k], high[k] = min(limit[k], 0), max(limit[k], 0)
        if_up[k] = 0 if coefficient[k] < high[k] else -FAR
        if_down[k] = 0 if coefficient[k] > low[k] else FAR
        if gradient[k] + if_up[k] > gradient[i] + if_up[i]:
            i = np.uint32(k)
    for _ in range(MAX_STEPS_PER_WORD * size):
        if not is_copied[i]:
            _copy_row(kernel[train[i]], train, rows[i])
            is_copied[i] = True
        top, widest, best = gradient[i], np.int32(0), np.int32(0)
        for k in range(size):
            gap = _bits(max(top - gradient[k] - if_down[k], zero))
            gain = np.int32(gap - np.int32(_bits(rows[i, k]) >> 1))  # gap over √curvature
            widest, best = max(widest, gap), max(best, _key(gain, indices[k], index_mask))
        violation, j = np.int32(widest).view(np.float32), np.uint32(best & index_mask)
        if violation <= tolerance:
            return
        if not is_copied[j]:
            _copy_row(kernel[train[j]], train, rows[j])
            is_copied[j] = True

        room_i, room_j = high[i] - coefficient[i], coefficient[j] - low[j]
        curvature = max(2 * rows[i, j] / ONE, 1e-9)
        step = min(OVERSHOOT * (top - gradient[j]) / curvature, room_i, room_j)
        coefficient[i] = high[i] if step == room_i else coefficient[i] + step
        coefficient[j] = low[j] if step == room_j else coefficient[j] - step
        if_up[i], if_down[i] = -FAR if step == room_i else 0, 0
        if_up[j], if_down[j] = 0, FAR if step == room_j else 0

        # Heights count from nearby, because the index has taken the place of their last bits.
        change, floor, best = np.float32(step / ONE), np.float32(top - 2 * violation), np.int32(0)
        for k in range(size):
            gradient[k] += change * (np.float32(rows[i, k]) - np.float32(rows[j, k]))
            height = _bits(gradient[k] - floor + if_up[k])
            best = max(best, _key(height, indices[k], index_mask))
        i = np.uint32(best & index_mask)


@njit(cache=True, fastmath=True)
def _add_rows(
    totals: np.ndarray, kernel: np.ndarray, words: np.ndarray, weights: np.ndarray
) -> None:
    """Add to (costs, all words) the `words`' rows, by their (costs, words) `weights`."""
    for position in range(len(words)):
        row = kernel[words[position]]
        for number in range(len(totals)):
            if weights[number, position] != 0:
                total, weight = totals[number], np.float32(weights[number, position] / ONE)
                for k in range(len(total)):
                    total[k] += weight * np.float32(row[k])


def _bias(coefficient: np.ndarray, gradient: np.ndarray, limit: np.ndarray) -> float:
    is_free = (coefficient != 0) & (coefficient != limit)
    if count := np.count_nonzero(is_free):
        return gradient @ is_free / count
    room = limit - 2 * coefficient  # its sign is the one way in which a word could move
    return (gradient[room > 0].max() + gradient[room < 0].min()) / 2


def decision_path(
    kernel: np.ndarray, targets: np.ndarray, costs: np.ndarray, *, tolerance: float = 1e-3
) -> np.ndarray:
    """(costs, words): all words' decision values for each rising C, each started from the last.

    `targets` are +1 and −1 for the training words and 0 for the others.
    """
    path = np.zeros((len(costs), len(targets)), np.float32)
    if not targets.min() < 0 < targets.max():
        return path
    train = np.flatnonzero(targets != 0).astype(np.uint32)
    signs = np.zeros(-(-len(train) // LANES) * LANES)
    signs[: len(train)] = targets.take(train)
    rows, is_copied = np.empty((len(train), len(signs)), kernel.dtype), np.zeros(len(train), bool)
    coefficients, gradient = np.zeros((len(costs), len(signs))), signs.astype(np.float32)
    for number, (coefficient, cost) in enumerate(zip(coefficients, costs, strict=True)):
        limit = cost * signs
        if number:  # start from the best multiple of the last solution that the new bounds allow
            last = coefficients[number - 1]
            factor = last @ signs / max(last @ (signs - gradient), 1e-9)
            factor = min(max(factor, 1), cost / costs[number - 1])
            coefficient[:] = signs * np.minimum(factor * abs(last), cost)
            gradient = (signs - factor * (signs - gradient)).astype(np.float32)
        _optimise(kernel, train, rows, is_copied, coefficient, gradient, limit, tolerance)
        path[number] = _bias(coefficient, gradient, limit)
    _add_rows(path, kernel, train, coefficients)
    return path
