"""Why a score on labelled files may flatter a model."""

from factsieve.auditing.findings import Audit, Finding
from factsieve.auditing.running import audit

__all__ = ["Audit", "Finding", "audit"]
