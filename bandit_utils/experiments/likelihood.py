"""What a log says about each arm's mean over all the traffic, before any prior is applied.

The model is ``link(mean reward of arm k in period d) = effect[k] + level[d]``, with every level
free. Its likelihood is summed up as a Gaussian: an estimate for each arm, and their covariance.
Tables are ``[arm, period]``.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from scipy import special

from ..arrays import Array
from .links import Link
from .log import Log

NEWTON_STEPS = 50  # about six are needed, and more where arms lie far apart
LONGEST_STEP = 2.0  # the curvature changes by at most a factor of e² over such a step
TRACE = 1e-4  # of the precision of a unit Normal; keeps an arm that nothing measures finite
NUDGE = 1e-9  # towards the overall mean, so that a period without a sale has a finite level
FEW = 5  # outcomes or units: fewer say little about a variance or a share
SWINGS = np.append(0, np.geomspace(0.02, 2, 9))  # sds of a row's own effect, on the link's scale


def half_normal(sds: Array) -> Array:
    """A half-Normal(0.5) prior on a geometric grid. Upworthy's headlines differ by about 0.25."""
    return np.asarray(special.softmax(np.log(sds) - 0.5 * (sds / 0.5) ** 2))


SWING_PRIOR = np.append(0.8, 0.2 * half_normal(SWINGS[1:]))  # most logs have none


class Likelihood(NamedTuple):
    link: Link
    fitted: Array  # [arm]: the means near which the Gaussian is accurate
    estimate: Array  # [arm], of link(mean)
    covariances: Array  # [swing, arm, arm], of the estimate
    chances: Array  # [swing]: the posterior probability of each of ``SWINGS``
    variance_rows: float  # how many equal rows would say as much about the variance

    @property
    def overdispersed(self) -> bool:
        """Whether the data have at least doubled the odds of a swing."""
        return bool(self.chances[0] < 2 / 3)


def summarise(log: Log, link: Link, noise_sd: float | None = None) -> Likelihood:
    """Needs rewards that vary. ``noise_sd`` is a reward's sd, where a model takes it as known."""
    sizes, traffic = log.units.sum(axis=0), log.units.sum(axis=0) / log.counts.sum()
    # An adaptive split starves an arm just when it has been unlucky, which freezes its bad luck.
    # Square-root importance weights undo that (Zhang, Janson and Murphy 2021). They are 1 under a
    # steady split, and kept near 1 in a cell of few units, whose share is mostly noise.
    importance = np.sqrt((np.outer(log.counts, traffic) + FEW) / (log.units + FEW))
    # In this unit a reward's variance equals its slope, as it does for 0s and 1s as they are.
    unit = log.sd**2 / float(link.slope(np.array(log.mean)))
    means, surplus = fit_means(importance * log.units, importance * log.sums, link, unit)
    fitted, weights = means @ traffic, log.units * link.slope(means) / unit
    by_level = traffic * link.slope(means) / link.slope(fitted)[:, None]
    of_arm, of_period = influence(importance * weights, by_level)

    def covariance(variances: Array) -> Array:
        """The sandwich estimate (White 1980), from the variance of each cell's weighted total."""
        cross = of_arm @ (variances @ of_period.T)
        own = of_arm * (variances.sum(axis=1) + TRACE) @ of_arm.T
        return np.asarray(own + of_period * variances.sum(axis=0) @ of_period.T + cross + cross.T)

    # A period's level is fitted to its own units, so they stray from it too little.
    bessel = sizes / (sizes - 1).clip(min=1)
    variances, variance_rows = weights * bessel, np.inf
    if noise_sd is not None:
        variances = log.units * (noise_sd / unit) ** 2
    elif not log.is_rate:
        squares = ((log.reward - means.take(log.cell)) / unit) ** 2
        variance_rows = squares.sum() ** 2 / max(squares @ squares, np.finfo(float).tiny)
        variances = measured(log.tabulate(squares) * bessel, log.counts, weights, variance_rows)
    # Swings are judged by an arm's usual variance: a cell without a sale would measure none.
    usual = weights * (variances.sum(axis=1) / weights.sum(axis=1).clip(min=NUDGE))[:, None]

    # What may swing as one is a row of counts, or else an arm's units in one period.
    where = np.flatnonzero(log.units)
    part, errors = np.ones(len(where)), surplus.take(where)
    if log.trials is not None:
        where, part = log.cell, log.trials / log.units.take(log.cell)
        errors = importance.take(where) * (log.reward - log.trials * means.take(where))
    weight, variance = (part * t.take(where) for t in (importance * weights, importance**2 * usual))
    chances = swing_chances(errors, variance, weight, *np.divmod(where, log.periods))
    per_swing = np.bincount(where, weight**2, means.size).reshape(means.shape)
    covariances = np.multiply.outer(SWINGS**2, covariance(per_swing))
    covariances += covariance(importance**2 * variances)
    estimate = link.of(fitted) + of_arm @ surplus.sum(axis=1)
    return Likelihood(link, fitted, estimate, covariances, chances, variance_rows)


def fit_means(counts: Array, totals: Array, link: Link, unit: float) -> tuple[Array, Array]:
    """Each cell's fitted mean, and its total less the fitted total, in units of ``unit``.

    Newton's method, with a unit Normal prior on the effects so that an arm without a sale has a
    finite one. ``summarise`` takes that prior out again, by one last step without it.
    """
    totals = totals + NUDGE * (counts * totals.sum() / counts.sum() - totals)
    effects, levels = np.zeros(len(counts)), link.of(totals.sum(axis=0) / counts.sum(axis=0))
    for _ in range(NEWTON_STEPS):
        means = link.mean(effects[:, None] + levels)
        weights, surplus = counts * link.slope(means) / unit, (totals - counts * means) / unit
        shares, information = within_periods(weights)
        gradient = surplus.sum(axis=1) - shares @ surplus.sum(axis=0) - effects
        step = np.linalg.solve(information + np.eye(len(counts)), gradient)
        level_step = surplus.sum(axis=0) / weights.sum(axis=0) - step @ shares
        if max(np.abs(step).max(), np.abs(level_step).max()) < 1e-6:
            break
        effects += step * LONGEST_STEP / max(np.abs(step).max(), LONGEST_STEP)
        levels += level_step.clip(-LONGEST_STEP, LONGEST_STEP)
    return means, surplus - shares * surplus.sum(axis=0)


def within_periods(weights: Array) -> tuple[Array, Array]:
    """Each arm's share of each period, and the effects' information once the levels are fitted."""
    shares = weights / weights.sum(axis=0)
    return shares, np.diag(weights.sum(axis=1)) - weights @ shares.T


def influence(weights: Array, by_level: Array) -> tuple[Array, Array]:
    """A cell's total moves the estimates by ``of_arm[:, k] + of_period[:, d]`` for each unit.

    ``by_level [arm, period]`` is how an estimate moves with a level, and so with its own effect.
    """
    shares, information = within_periods(weights)
    by_effect = np.diag(by_level.sum(axis=1)) - by_level @ shares.T
    # Adding a constant to all effects changes nothing, so any value may be pinned there.
    pinned = information + TRACE * np.eye(len(weights)) + information.max() / len(weights)
    of_arm = np.linalg.solve(pinned, by_effect.T).T
    return of_arm, by_level / weights.sum(axis=0) - of_arm @ shares


def measured(squares: Array, counts: Array, weights: Array, rows: float) -> Array:
    """The variance of each cell's total amount, from its rows' squared errors.

    An arm that has had few large rewards looks steadier than it is, so it is topped up towards
    the variance of all arms, and the more so the fewer it could have had.
    """
    per_arm = weights.sum(axis=1, keepdims=True)
    pooled = (squares.sum() / weights.sum() * counts.sum() + 1) / (counts.sum() + 1)
    own = squares.sum(axis=1, keepdims=True) / np.where(per_arm > 0, per_arm, 1)
    top_up = (pooled - own).clip(min=0) * (FEW / (FEW + rows * per_arm / per_arm.sum())) ** 2
    freedom = (counts[:, None] - 1).clip(min=2)
    student = (1 + 1 / freedom) * (special.stdtrit(freedom, 0.975) / special.ndtri(0.975)) ** 2
    return np.asarray((squares + top_up * weights) * student)


def swing_chances(error: Array, variance: Array, weight: Array, arm: Array, period: Array) -> Array:
    """The posterior over ``SWINGS``, given how far groups of units stray from the fit.

    This is overdispersion as a random effect (Williams 1982): it adds ``(swing × weight)²`` to a
    group's variance, so it matters most for the largest groups.
    """
    freedom = len(error) - np.count_nonzero(np.bincount(arm)) - period.max()
    parts = np.stack([variance, weight**2])
    error = error - weight * (np.bincount(arm, error)[arm] / np.bincount(arm, weight)[arm])
    for group in [arm, period] if period.any() else [arm]:  # the fit absorbs part of each error
        share = weight / np.bincount(group, weight)[group]
        parts = (1 - 2 * share) * parts + share**2 * [np.bincount(group, p)[group] for p in parts]
    telling = (parts[0] > 1e-6 * variance) & (variance > 1e-6)
    if (freedom := min(freedom, telling.sum())) < 1:
        return np.asarray(SWINGS == 0, float)
    squares, (plain, extra) = error[telling] ** 2, parts[:, telling]
    spreads = (plain + swing**2 * extra for swing in SWINGS)
    misfit = np.array([np.mean(np.log(spread) + squares / spread) for spread in spreads])
    return np.asarray(special.softmax(np.log(SWING_PRIOR) - freedom * misfit / 2))
