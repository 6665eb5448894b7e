"""Fit and tune models on one training part, and ask them for predictions. No test rating comes here."""

from functools import cached_property
from typing import Any

import numpy as np

from recsys_cli.common.errors import InputError
from recsys_cli.common.files import digest
from recsys_cli.common.types import Array
from recsys_cli.data.ratings import Pairs, Ratings, liked_threshold
from recsys_cli.evaluation.metrics import METRICS, Listed, Scored
from recsys_cli.experiment.plan import Plan
from recsys_cli.models.base import Combination, Model, Prediction, Settings, finish
from recsys_cli.models.ranking import Lists, damped, top_lists


class Workbench:
    """Each model is fitted once, when it is first needed."""

    def __init__(self, plan: Plan, train: Ratings, parent: "Workbench | None" = None) -> None:
        self.plan, self.train, self.parent = plan, train, parent
        self.chosen: dict[str, Settings] = {}
        self.models: dict[str, Model[Any]] = {}

    @property
    def liked(self) -> float:
        return liked_threshold(self.train.scale, self.plan.config.liked)

    def settings(self, label: str) -> Settings:
        """The label's settings; where several are listed, those that do best on validation ratings."""
        if self.parent:
            return self.parent.settings(label)
        if label not in self.chosen:
            candidates = self.plan.specs[label].candidates
            losses = [self._validation_loss(label, each) for each in candidates] if len(candidates) > 1 else [0.0]
            self.chosen[label] = candidates[int(np.argmin(np.round(losses, 12)))]
        return self.chosen[label]

    def fit_key(self, label: str, settings: Settings) -> str:
        return digest(self.plan.specs[label].kind, settings.for_fitting())

    def model(self, label: str) -> Model[Any]:
        settings = self.settings(label)
        if (key := self.fit_key(label, settings)) not in self.models:
            self.models[key] = self.fit(label, settings)
        return self.models[key]

    def fit(self, label: str, settings: Settings) -> Model[Any]:
        model = self.plan.specs[label].model(settings, self.train)
        model.fit()
        if isinstance(model, Combination) and model.calibrates:
            parts = [
                np.concatenate([asked.prediction(part).value for asked, _ in self._held_out])
                for part in settings.parts()
            ]
            model.calibrate(np.concatenate([held.value for _, held in self._held_out]), parts)
        return model

    def learned(self, label: str) -> dict[str, Any]:
        """What was chosen on validation ratings, for the report."""
        spec, settings = self.plan.specs[label], self.settings(label)
        chosen = {name: settings.model_dump(mode="json")[name] for name in spec.searched}
        model = self.model(label) if getattr(spec.model, "calibrates", False) else None
        return chosen | (model.summary() if isinstance(model, Combination) else {})

    def scores(self, model: Model[Any], settings: Settings, users: Array) -> Array:
        """Users × items to rank by."""
        if (scores := model.scores(users)) is None:
            asked = Asked(self, Pairs.crossing(users, np.arange(len(self.train.items))))
            predicted = asked.of(model, settings).mean.reshape(len(users), -1)
            scores = damped(self.train, predicted, self.plan.config.ranking.damping)
        return scores if (offers := model.offers(users)) is None else np.where(offers, scores, np.nan)

    def lists(self, model: Model[Any], settings: Settings, users: Array) -> Lists:
        return top_lists(self.train, users, lambda some: self.scores(model, settings, some), self.plan.config.ranking)

    def users_to_list(self, test: Ratings) -> Array:
        users = np.unique(test.user[test.value >= self.liked])
        if not len(users):
            raise InputError(
                f"ranking metrics need a test rating of {self.liked:g} or more, and there is none. Lower `liked`."
            )
        return users

    def scored(self, test: Ratings, prediction: Prediction) -> Scored:
        extras = {**prediction.extras, "covered": prediction.covered}
        return Scored(test.value, prediction.value, self.train.scale, self.liked, lambda: self.train.levels, extras)

    def listed(self, test: Ratings, lists: Lists) -> Listed:
        return Listed.build(test, self.liked, lists.user, lists.item, self.plan.config.ranking.top)

    @cached_property
    def _held_out(self) -> list[tuple["Asked", Ratings]]:
        try:
            folds = self.plan.validation.cut(self.train, np.arange(len(self.train)))
        except InputError as error:
            raise InputError(f"tuning.{error}") from error
        parts = [(self.train.take(fold.train), self.train.take(fold.test)) for fold in folds]
        return [(Asked(Workbench(self.plan, train, self), held.pairs), held) for train, held in parts]

    def _validation_loss(self, label: str, settings: Settings) -> float:
        metric, total = METRICS[self.plan.tuning_metric(label)], 0.0
        for asked, held in self._held_out:
            bench = asked.bench
            model = bench.fit(label, settings)
            if metric.ranking:
                terms = metric.terms(bench.listed(held, bench.lists(model, settings, bench.users_to_list(held))))
            else:
                terms = metric.terms(bench.scored(held, asked.of(model, settings)))
            total += metric.sign * float(np.mean(terms if terms is not None else np.nan))
        return total


class Asked:
    """Predictions for one set of pairs. A hybrid reuses its parts', and labels that share a fit share its outputs."""

    def __init__(self, bench: Workbench, pairs: Pairs) -> None:
        self.bench, self.pairs = bench, pairs
        self.done: dict[str, Prediction] = {}
        self._outputs: dict[int, dict[str, Array]] = {}

    def prediction(self, label: str) -> Prediction:
        if label not in self.done:
            model = self.bench.model(label)
            if not isinstance(model, Combination) and id(model) not in self._outputs:
                self._outputs[id(model)] = self._ask(model)
            self.done[label] = self.of(model, self.bench.settings(label))
        return self.done[label]

    def of(self, model: Model[Any], settings: Settings) -> Prediction:
        if isinstance(model, Combination):
            return model.combine(self.pairs, [self.prediction(part) for part in settings.parts()])
        return finish(self.bench.train, self.pairs, self._outputs.get(id(model)) or self._ask(model), settings.column())

    def _ask(self, model: Model[Any]) -> dict[str, Array]:
        outputs = {name: np.asarray(column, float) for name, column in model.outputs(self.pairs).items()}
        if any(column.shape != (len(self.pairs),) for column in outputs.values()):
            raise InputError(
                f"{type(model).__name__}.predict must return one number for each of the {len(self.pairs)} pairs."
            )
        return outputs
