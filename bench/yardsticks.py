"""Other people's searches, with their defaults, over a grid whose points are numbered row by row."""

import importlib
import logging
import random
import tempfile
import warnings
from collections.abc import Callable
from math import prod
from pathlib import Path
from typing import Any

Axes = dict[str, list[Any]]
Score = Callable[[int], float]
Search = Callable[[Axes, Score, int, int], None]  # also gets the number of trials, and a seed


def point_at(axes: Axes, places: Any) -> int:
    point = 0
    for name, values in axes.items():
        point = point * len(values) + int(places[name])
    return point


def is_unordered(values: list[Any]) -> bool:
    """The other axes are given to a search in their order."""
    return isinstance(values[0], str)


def at_random(axes: Axes, score: Score, trials: int, seed: int) -> None:
    for point in random.Random(seed).sample(range(prod(map(len, axes.values()))), trials):
        score(point)


def with_optuna(sampler: str) -> Search:
    def search(axes: Axes, score: Score, trials: int, seed: int) -> None:
        optuna = importlib.import_module("optuna")
        optuna.logging.set_verbosity(optuna.logging.ERROR)
        warnings.simplefilter("ignore")

        def place(trial: Any, name: str, values: list[Any]) -> Any:
            if is_unordered(values):
                return trial.suggest_categorical(name, list(range(len(values))))
            return trial.suggest_int(name, 0, len(values) - 1)

        study = optuna.create_study(direction="maximize", sampler=getattr(optuna.samplers, sampler)(seed=seed))
        study.optimize(lambda trial: score(point_at(axes, {name: place(trial, name, axes[name]) for name in axes})), trials)

    return search


def with_smac(axes: Axes, score: Score, trials: int, seed: int) -> None:
    """Its facade for hyperparameters, which fits a random forest."""
    smac, spaces = importlib.import_module("smac"), importlib.import_module("ConfigSpace")
    logging.disable(logging.WARNING)
    warnings.simplefilter("ignore")
    ranges = {name: list(range(len(each))) if is_unordered(each) else (0, len(each) - 1) for name, each in axes.items()}

    def cost(config: Any, seed: int = 0) -> float:
        return -score(point_at(axes, config))

    with tempfile.TemporaryDirectory() as work:
        space = spaces.ConfigurationSpace(space=ranges, seed=seed)
        scenario = smac.Scenario(space, n_trials=trials, seed=seed, deterministic=True, output_directory=Path(work))
        smac.HyperparameterOptimizationFacade(scenario, cost, logging_level=False).optimize()


YARDSTICKS: dict[str, Search] = {
    "random": at_random,
    "tpe": with_optuna("TPESampler"),
    "gp": with_optuna("GPSampler"),
    "smac": with_smac,
}
