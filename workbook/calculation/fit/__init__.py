"""Fits the model to one plan: what the plan does not use is folded away.

usage.py says which inputs stay live. folding.py simplifies each formula, with the help of algebra.py, outcomes.py and
columns.py. pruning.py drops the branches that no row takes, and fitted_model.py keeps what is left.
"""

from .fitted_model import FittedModel, fit_model

__all__ = ["FittedModel", "fit_model"]
