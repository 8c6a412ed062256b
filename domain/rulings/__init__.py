"""Table policies: a referee's rulings, which stand beside a rule's answer and never change it."""

from delvelog.domain.rulings.evaluation import table_evaluation
from delvelog.domain.rulings.manifest import Manifest, export_manifest, import_manifest, resolve_policy
from delvelog.domain.rulings.matcher import AmbiguousPolicyError
from delvelog.domain.rulings.policy import Policy, PolicyContext, TableDecision
from delvelog.domain.rulings.receipt import QueryReceipt

__all__ = [
    "AmbiguousPolicyError",
    "Manifest",
    "Policy",
    "PolicyContext",
    "QueryReceipt",
    "TableDecision",
    "export_manifest",
    "import_manifest",
    "resolve_policy",
    "table_evaluation",
]
