"""Former names."""

from grader.evidence.models.target_transform import TargetTransform as Target
from grader.evidence.models.target_transform import class_target, regression_target

__all__ = ["Target", "class_target", "regression_target"]
