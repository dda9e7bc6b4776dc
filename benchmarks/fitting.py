"""Fits the weights that dql/learn/features/weights.py reads."""

from __future__ import annotations

import json
from collections.abc import Callable, Sequence

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from dql.learn.features.weights import FOLDER, Features, weights

Labelled = tuple[Features, bool]


def fit_choice(cases: Sequence[Sequence[Labelled]], penalty: float = 1.0, prior: Features | None = None) -> Features:
    """Each case is one choice among options. The weights give the right ones as large a share as they can."""
    cases = [case for case in cases if {right for _, right in case} == {True, False}]
    names, rows, right = _table([option for case in cases for option in case], prior)
    sizes = [len(case) for case in cases]
    starts = np.cumsum([0, *sizes[:-1]])

    def loss(scores: np.ndarray) -> tuple[float, np.ndarray]:
        odds = np.exp(np.maximum(scores - np.repeat(np.maximum.reduceat(scores, starts), sizes), -200))
        every, good = np.add.reduceat(odds, starts), np.add.reduceat(odds * right, starts)
        return np.log(every / good).sum(), odds / np.repeat(every, sizes) - odds * right / np.repeat(good, sizes)

    return _fit(names, rows, loss, penalty, prior)


def fit_probability(examples: Sequence[Labelled], penalty: float = 1.0) -> Features:
    """Logistic regression."""
    names, rows, right = _table([({"bias": 1.0, **features}, is_right) for features, is_right in examples], None)

    def loss(scores: np.ndarray) -> tuple[float, np.ndarray]:
        return (np.logaddexp(0, scores) - right * scores).sum(), expit(scores) - right

    return _fit(names, rows, loss, penalty, None)


def save(model: str, fitted: Features) -> None:
    FOLDER.mkdir(exist_ok=True)
    (FOLDER / f"{model}.json").write_text(json.dumps(fitted, indent=1, sort_keys=True) + "\n", encoding="utf-8")
    weights.cache_clear()


def _table(examples: Sequence[Labelled], prior: Features | None) -> tuple[list[str], np.ndarray, np.ndarray]:
    names = sorted({name for features, _ in examples for name in features} | set(prior or ()))
    rows = np.array([[features.get(name, 0.0) for name in names] for features, _ in examples], dtype=float)
    return names, rows, np.array([right for _, right in examples], dtype=float)


def _fit(names: list[str], rows: np.ndarray, loss: Callable, penalty: float, prior: Features | None) -> Features:
    """The penalty holds each weight near its prior, which is 0 unless given."""
    start = np.array([(prior or {}).get(name, 0.0) for name in names])

    def objective(vector: np.ndarray) -> tuple[float, np.ndarray]:
        value, slopes = loss(rows @ vector)
        return value + penalty * ((vector - start) ** 2).sum() / 2, rows.T @ slopes + penalty * (vector - start)

    found = minimize(objective, start, jac=True, method="L-BFGS-B").x
    return {name: round(float(weight), 2) for name, weight in zip(names, found, strict=True)}
