"""Fits the model to one plan: what the plan does not use is folded away.

usage.py says which inputs stay live, and selection.py which figures are wanted. folding.py simplifies each formula,
with the help of algebra.py, outcomes.py and columns.py. pruning.py drops the branches that no row takes, splitting.py
shortens what is still long, and fitted_model.py keeps the result.
"""

from .fitted_model import FittedModel, fit_model

__all__ = ["FittedModel", "fit_model"]
