"""The contract that every model follows.

A model is `fit` and `predict` on integer codes. It returns NaN where it has nothing to go on; the
fallback and the clipping to the rating scale happen once, in `finish`.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Generic, TypeVar, get_args

import numpy as np

from recsys_cli.common.schema import Schema
from recsys_cli.common.types import Array
from recsys_cli.data.ratings import Pairs, Ratings


class Settings(Schema):
    """A model's config schema and its documentation."""

    def parts(self) -> list[str]:
        """Labels of the models whose predictions this one combines."""
        return []

    def for_fitting(self) -> dict[str, Any]:
        """The settings that change what is learned. Labels that agree on them share one fit."""
        return self.model_dump(mode="json")

    def column(self) -> str:
        """Which of the model's `outputs` is this label's prediction."""
        return "prediction"


S = TypeVar("S", bound=Settings)


@dataclass(frozen=True)
class Reason:
    """One contribution to a score: a neighbour, a rated item, a term, a part or a bias."""

    kind: str
    name: str
    weight: float | None = None
    value: float | None = None


@dataclass(frozen=True)
class Prediction:
    value: Array  # after fallback and clipping
    covered: Array  # False where the fallback was used
    extras: Mapping[str, Array]  # further outputs, such as an interval

    @property
    def mean(self) -> Array:
        """What to rank by, as medians would tie."""
        return self.extras.get("mean", self.value)


class Model(Generic[S]):
    """Subclass `Model[YourSettings]`. Attributes that `fit` sets are the learned state, and are saved."""

    schema: ClassVar[type[Settings]] = Settings
    rates: ClassVar[bool] = True  # False for a model that only ranks

    def __init_subclass__(cls) -> None:
        for base in vars(cls).get("__orig_bases__", ()):
            for argument in get_args(base):
                if isinstance(argument, type) and issubclass(argument, Settings):
                    cls.schema = argument

    def __init__(self, settings: S, train: Ratings) -> None:
        self.settings = settings
        self.train = train

    def fit(self) -> None:
        """Learn from `self.train`."""

    def predict(self, pairs: Pairs) -> Array:
        """A rating for each pair, or NaN."""
        raise NotImplementedError(f"{type(self).__name__} has no predict method")

    def outputs(self, pairs: Pairs) -> dict[str, Array]:
        """Every column that the model can give for these pairs."""
        return {"prediction": self.predict(pairs)}

    def scores(self, users: Array) -> Array | None:
        """Users × items to rank by, NaN for never; or None to rank by predicted rating."""
        return None

    def offers(self, users: Array) -> Array | None:
        """Users × items, True for what may be listed; or None for everything."""
        return None

    def explain(self, user: int, item: int) -> list[Reason]:
        return []

    def caveats(self) -> list[str]:
        """What a reader must know to compare this model fairly; printed under its tables."""
        return [] if self.rates else ["only ranks items, so it has no rating error"]

    def memory(self, ranking: bool) -> int:
        """Bytes needed beyond the ratings and a few blocks, with or without lists; checked before any work starts."""
        return 0

    def state(self) -> dict[str, Any]:
        """Everything learned. Names that start with an underscore are caches, and are left out."""
        return {
            name: value for name, value in vars(self).items() if name not in ("settings", "train") and name[0] != "_"
        }

    def restore(self, state: Mapping[str, Any]) -> None:
        vars(self).update(state)


class Combination(Model[S]):
    """A model that weighs the predictions of others, which are made once and handed to it."""

    calibrates: ClassVar[bool] = False

    def calibrate(self, truth: Array, parts: Sequence[Array]) -> None:
        """Learn from the parts' predictions of training ratings that they did not see."""

    def summary(self) -> dict[str, float]:
        """What `calibrate` learned, for the report."""
        return {}

    def weights(self, pairs: Pairs) -> Array:
        """Parts × pairs, or parts × 1."""
        raise NotImplementedError

    def combine(self, pairs: Pairs, parts: Sequence[Prediction]) -> Prediction:
        """A prediction counts as covered only if no part with a say in it fell back."""
        weights = self.weights(pairs)
        value = np.sum(weights * [part.value for part in parts], axis=0)
        covered = np.all((weights == 0) | [part.covered for part in parts], axis=0)
        return Prediction(np.clip(value, *self.train.scale), covered, {})


def fallback(train: Ratings, pairs: Pairs) -> Array:
    """The user's training mean, else the overall mean, which an unknown user (code −1) gets too."""
    return np.nan_to_num(np.append(train.user_means, np.nan), nan=train.mean)[pairs.user]


def finish(train: Ratings, pairs: Pairs, outputs: Mapping[str, Array], column: str) -> Prediction:
    """Fall back where the model gave no number, and clip to the scale."""
    covered = np.isfinite(outputs[column])
    value = np.clip(np.where(covered, outputs[column], fallback(train, pairs)), *train.scale)
    return Prediction(value, covered, {name: array for name, array in outputs.items() if name != "prediction"})
