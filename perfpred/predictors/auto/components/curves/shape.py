"""The learning curve of a target, and its derivatives (method.md, equation 23).

`theta` has a row per target: the `SCALARS`, then one value per pivot for each of the `POOLS`.
Amounts are in units of the table's median total, and `own` marks each target's own pivots.
"""

from functools import cached_property

import numpy as np

from perfpred.logistic import expit
from perfpred.scores.matrix import Floats

SCALARS = ("level", "closable", "task onset", "own onset", "crowding", "breadth")
"""The logit of the score that unrelated data leads to, and of the share of the rest that own data
can add; the logs of how fast the task, and the language, are learned, and of how fast the model's
capacity fills; and the logit of how far a little of many languages beats much of one."""

POOLS = ("language rates", "pulls", "task rates")
"""The log of what a pivot counts for as the target's own data; how its share of the mix moves the
level; and the log of what it counts for in learning the task."""

TASK_POWER, OWN_POWER, SHARE_POWER = 0.7, 0.5, 0.8
"""Exponents that all tables share. A fit would steepen free ones until any run was explained."""

MOST_LOG, TINY = 30, 1e-12
"""These keep exponentials and logs finite."""


class Curve:
    """The scores, on 0-1 with higher better, of targets (rows) under mixes (columns).

    More of the same mix never hurts. Only crowding and the pulls let one pivot harm another.
    """

    def __init__(self, theta: Floats, sizes: Floats, own: Floats) -> None:
        theta = theta.clip(-MOST_LOG, MOST_LOG)
        scalars = theta[:, : len(SCALARS)].T[..., None]
        level, closable, task_onset, own_onset, crowding, breadth = scalars
        language_rates, pulls, task_rates = np.split(theta[:, len(SCALARS) :], len(POOLS), axis=1)
        self._sizes, self._roots = sizes, np.sqrt(sizes)
        self._shares = sizes**SHARE_POWER / ((sizes**SHARE_POWER).sum(axis=1)[:, None] + TINY)
        self._language_rates = np.exp(own_onset + language_rates) * (1 - own)
        self._task_rates = np.exp(task_onset + task_rates)
        self._room = 1 / (1 + np.exp(crowding) * sizes.sum(axis=1))
        self._breadth = expit(breadth)

        self._task_data = self._task_rates @ sizes.T + TINY
        self._learned = 1 / (1 + (self._task_data * self._room) ** -TASK_POWER)
        self._broad = self._language_rates @ self._roots.T * np.sqrt(self._room) * self._breadth
        self._deep = self._language_rates @ sizes.T * self._room * (1 - self._breadth)
        self._own_data = self._broad + self._deep + np.exp(own_onset) * own @ sizes.T * self._room
        self._level, self._closable = expit(level + pulls @ self._shares.T), expit(closable)
        self._closed = 1 - (1 + self._own_data) ** -OWN_POWER

    @cached_property
    def scores(self) -> Floats:
        """The share of the task that is learned, times what the language then allows."""
        return self._learned * (self._level + (1 - self._level) * self._closable * self._closed)

    def jacobian(self) -> Floats:
        """The derivatives of `scores`, with `theta`'s columns on a third axis."""
        gap, room, breadth = self._learned * (1 - self._level), self._room, self._breadth
        by_level = gap * self._level * (1 - self._closable * self._closed)
        by_closable = gap * self._closed * self._closable * (1 - self._closable)
        by_task = self.scores * TASK_POWER * (1 - self._learned)
        by_own = gap * self._closable * OWN_POWER * (1 - self._closed) / (1 + self._own_data)
        by_crowding = (room - 1) * (by_task + by_own * (self._own_data - self._broad / 2))
        by_breadth = by_own * (self._broad * (1 - breadth) - self._deep * breadth)
        scalars = by_level, by_closable, by_task, by_own * self._own_data
        by_rate = (by_own * np.sqrt(room) * breadth)[..., None] * self._roots
        by_rate += (by_own * room * (1 - breadth))[..., None] * self._sizes
        columns = [
            np.stack([*scalars, by_crowding, by_breadth], axis=-1),
            by_rate * self._language_rates[:, None],
            by_level[..., None] * self._shares,
            (by_task / self._task_data)[..., None] * self._sizes * self._task_rates[:, None],
        ]
        return np.concatenate(columns, axis=-1)
