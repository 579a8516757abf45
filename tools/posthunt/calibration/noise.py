"""The errors that remain when the figures are right: wheels that slip, and a hand that places and aims.

Their size differs from team to team, so each is known only as a multiple of a usual one, called its level.
"""

import math
from itertools import product

import numpy as np
from numpy.typing import NDArray

from posthunt.inputs.encoder_log import Floats

# The usual errors, as standard deviations.
_SLIP_MM = 1.0  # of each wheel, after a metre
_PLACE = np.array([5.0, 5.0, 0])  # of setting the robot down on its mark
_READING = np.array([3.0, 3.0, math.radians(1)])  # of a measured pose; the same hand, so the same level
_AIM = np.array([0, 0, math.radians(2)])

ROUGH_VARIANCES = np.array([3, 2, 1]) ** 2  # of the levels, for a dusty floor and a hurried hand

# Before any run is seen, each level is thought to be about this, give or take a factor of two.
_LIKELY_LEVELS = np.array([2.0, 1.1, 0.7])
_DOUBLINGS = np.array(list(product(np.linspace(-3, 3, 7), repeat=3)))
_VARIANCES = (_LIKELY_LEVELS * 2**_DOUBLINGS) ** 2


def usual_noises(
    path: Floats, rolled_mm: Floats, tread_mm: float, rows: NDArray[np.intp], axes: NDArray[np.intp]
) -> Floats:
    """Three covariances of the fixes' errors: from slip, from placing and reading, and from aim.

    A slip, or a bad start, shifts and swings all of the path after it. Each is written as a shift and a
    swing about the origin, since those simply add up along the path.
    """
    path = path - [*path[0, :2], 0]
    x_mm, y_mm, heading = ((path + np.vstack([path[:1], path[:-1]])) / 2).T
    swung = np.column_stack([y_mm, -x_mm, np.ones(len(path))]) / tread_mm
    pushed = np.column_stack([np.cos(heading), np.sin(heading), np.zeros(len(path))]) / 2
    slips = np.einsum("ra,rb->rab", swung, swung) + np.einsum("ra,rb->rab", pushed, pushed)
    slips *= (2 * _SLIP_MM**2 * rolled_mm / 1000)[:, None, None]

    effect = np.eye(3)[axes]  # of a shift and a swing, on each fix
    effect[:, 2] = np.choose(axes, [-path[rows, 1], path[rows, 0], 1])
    shared = np.cumsum(slips, axis=0)[np.minimum.outer(rows, rows)]
    return np.array(
        [
            np.einsum("ia,ijab,jb->ij", effect, shared, effect),
            effect * _PLACE**2 @ effect.T + np.diag(_READING[axes] ** 2),
            effect * _AIM**2 @ effect.T,
        ]
    )


def likely_variances(misfits: Floats, slopes: Floats, noises: Floats) -> Floats:
    """The mean square of each level, over every set of levels, weighted by how well it explains the misfits.

    A few readings can agree by luck, and cannot tell which error is the large one. This allows for both.
    """
    # Only what no change of the figures could have absorbed says anything about the noise.
    beyond_fit = np.linalg.svd(slopes)[0][:, np.linalg.matrix_rank(slopes) if slopes.size else 0 :]
    left = misfits @ beyond_fit
    covariances = np.tensordot(_VARIANCES, beyond_fit.T @ noises @ beyond_fit, 1)
    squares = np.linalg.solve(covariances, left[None, :, None])[..., 0] @ left
    surprise = (squares + np.linalg.slogdet(covariances)[1] + np.sum(_DOUBLINGS**2, axis=1)) / 2
    return np.average(_VARIANCES, axis=0, weights=np.exp(surprise.min() - surprise))
