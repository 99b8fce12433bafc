"""The scale on which an arm's effect and a period's level add up.

On each of the three, a step of 0.25 is a large effect, so one prior serves them all. Each is the
canonical link of a generalised linear model (Nelder and Wedderburn 1972): the slope of the mean
is also, up to a constant, the variance of a reward.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy import special

from ..arrays import Array
from .log import Log

FEW_REFUNDS = 0.2  # of the total: with no more than this below zero, amounts are like revenue


class Link(NamedTuple):
    name: str
    of: Callable[[Array], Array]  # from a mean to this scale
    mean: Callable[[Array], Array]  # and back
    slope: Callable[[Array], Array]  # of the mean, given the mean


LOGIT = Link("log odds", special.logit, special.expit, lambda p: p * (1 - p))
LOG = Link("logarithms", np.log, np.exp, lambda mean: mean)


def standardised(log: Log) -> Link:
    return Link(
        "standard deviations",
        lambda mean: (mean - log.mean) / log.sd,
        lambda z: log.mean + log.sd * z,
        lambda mean: np.full(np.shape(mean), log.sd),
    )


def natural_link(log: Log) -> Link:
    """Effects are fractions of the mean or of the sd, whichever is smaller and makes sense."""
    if log.is_rate:
        return LOGIT
    few_refunds = -log.reward.clip(max=0).sum() < FEW_REFUNDS * log.totals.sum()
    like_revenue = few_refunds and log.mean < log.sd and log.sums.sum(axis=0).min() >= 0
    return LOG if like_revenue else standardised(log)
