"""Fits the model to one plan: what the plan does not use is folded away, and what it needs is checked apart.

usage.py says which inputs stay live. folding.py simplifies each formula, with the help of algebra.py, cases.py and
columns.py. fitted_model.py keeps what is left, and conditions.py holds the logic on a row's inputs.
"""

from .fitted_model import FittedModel, fit_model

__all__ = ["FittedModel", "fit_model"]
