"""The C-SVM dual on a precomputed kernel: SMO with second-order selection, as in LIBSVM.

Words outside the training part stay in the arrays with target 0 and no room to move. Keeping
their gradient up to date yields their decision values, so no kernel is ever copied or predicted
from. The kernel's diagonal must be 1 or, in 16-bit fixed point, 65,535: reading the kernel's rows
is what takes the time.
"""

import numpy as np
from numba import njit

FAR = np.float32(1e6)
LANES = 128
MAX_STEPS_PER_WORD = 1000


@njit(cache=True)
def _position_of_largest(keys: np.ndarray) -> int:
    """For floats from 0 up, which sort as their bits do: integer maxima compile to vector code."""
    bits, best, where = keys.view(np.int32).reshape(-1, LANES), np.int32(0), 0
    for block in range(len(bits)):
        largest = np.int32(0)
        for k in range(LANES):
            largest = max(largest, bits[block, k])
        if largest >= best:
            best, where = largest, block
    position = np.int32(0)
    for k in range(LANES):
        position = max(position, np.int32(k) if bits[where, k] == best else np.int32(0))
    return where * LANES + int(position)


@njit(cache=True, fastmath=True, error_model="numpy")
def _optimise(
    kernel: np.ndarray,
    coefficient: np.ndarray,
    gradient: np.ndarray,
    low: np.ndarray,
    high: np.ndarray,
    tolerance: float,
) -> None:
    size, zero, one = len(gradient), np.float32(0), np.float32(kernel[0, 0])
    above_one = one * np.float32(1.000001)
    # Added to the gradient, these hide the words that cannot move up, or down.
    if_up = np.where(coefficient < high, np.float32(64), -FAR)
    if_down = np.where(coefficient > low, zero, FAR)
    keys = np.zeros((size // LANES + 1) * LANES, np.float32)
    keys[:size] = np.maximum(gradient + if_up, zero)
    for _ in range(MAX_STEPS_PER_WORD * size):
        i = _position_of_largest(keys)
        row_i, top, violators = kernel[i], gradient[i], np.int32(0)
        least = np.float32(tolerance)
        for k in range(size):
            gap = max(top - gradient[k] - if_down[k], zero)
            violators = np.int32(violators + np.int32(gap > least))
            keys[k] = gap * gap / (above_one - np.float32(row_i[k]))
        if violators == 0:
            return
        j = _position_of_largest(keys)
        room_i, room_j = high[i] - coefficient[i], coefficient[j] - low[j]
        step = min((top - gradient[j]) / max(2 - 2.0 * row_i[j] / one, 1e-9), room_i, room_j)
        coefficient[i] = high[i] if step == room_i else coefficient[i] + step
        coefficient[j] = low[j] if step == room_j else coefficient[j] - step
        for k in (i, j):
            if_up[k] = 64 if coefficient[k] < high[k] else -FAR
            if_down[k] = 0 if coefficient[k] > low[k] else FAR
        row_j, change = kernel[j], np.float32(step / one)
        for k in range(size):
            gradient[k] -= change * (np.float32(row_i[k]) - np.float32(row_j[k]))
            keys[k] = max(gradient[k] + if_up[k], zero)


def decision_path(
    kernel: np.ndarray, targets: np.ndarray, costs: np.ndarray, *, tolerance: float = 1e-3
) -> np.ndarray:
    """(costs, words): all words' decision values for each rising C, each started from the last.

    `targets` are +1 and −1 for the training words and 0 for the others.
    """
    coefficient, gradient = np.zeros(len(targets)), targets.astype(np.float32)
    path = np.zeros((len(costs), len(targets)), np.float32)
    if not targets.min() < 0 < targets.max():
        return path
    positive, negative = 1.0 * (targets > 0), -1.0 * (targets < 0)
    for number, cost in enumerate(costs):
        low, high = cost * negative, cost * positive
        _optimise(kernel, coefficient, gradient, low, high, tolerance)
        up, down = coefficient < high, coefficient > low
        free = gradient[up & down]
        bias = free.mean() if len(free) else (gradient[up].max() + gradient[down].min()) / 2
        path[number:] = targets - gradient + bias
        if abs(coefficient).max() < cost:  # no bound is reached, so a larger C changes nothing
            break
    return path
