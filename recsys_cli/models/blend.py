"""A weighted mean of any models, with weights learned on held-out training ratings."""

from collections.abc import Sequence

import numpy as np
from pydantic import Field, field_validator

from recsys_cli.common.types import Array
from recsys_cli.data.ratings import Pairs
from recsys_cli.models.base import Combination, Settings


class BlendSettings(Settings):
    models: list[str] = Field(min_length=1, description="Labels of the models to combine.")

    @field_validator("models")
    @classmethod
    def _once_each(cls, labels: list[str]) -> list[str]:
        return list(dict.fromkeys(labels))

    def parts(self) -> list[str]:
        return self.models


class Blend(Combination[BlendSettings]):
    """Weigh other models by what minimises squared error on ratings that `tuning.split` holds out of training.

    r = Σ w(m)·r(m), with w ≥ 0 and Σ w = 1. The parts are then refitted on the whole training part.
    """

    calibrates = True

    def calibrate(self, truth: Array, parts: Sequence[Array]) -> None:
        from scipy.optimize import nnls

        errors = np.column_stack(parts) - truth[:, None]
        errors /= np.linalg.norm(errors) or 1
        # Minimising |E·v|² + (Σv − 1)² over v ≥ 0 gives a multiple of the best weights that sum to 1.
        shares, _ = nnls(np.vstack([np.linalg.qr(errors, "r"), np.ones(len(parts))]), np.eye(min(errors.shape) + 1)[-1])
        self.shares = shares / shares.sum()

    def summary(self) -> dict[str, float]:
        return {
            f"weight of {label}": round(share, 4)
            for label, share in zip(self.settings.models, self.shares.tolist(), strict=True)
        }

    def weights(self, pairs: Pairs) -> Array:
        return self.shares[:, None]
