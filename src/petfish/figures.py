"""The report's figures. Each takes results and, optionally, matplotlib axes as `ax`, and returns the axes."""

from petfish.report.figures.combination import combination, rules
from petfish.report.figures.composition import diagram, ranks
from petfish.report.figures.concepts import concepts, photographs
from petfish.report.figures.replication import replication
from petfish.report.figures.scores import dimensions, scores
from petfish.report.figures.typicality import typicality

__all__ = [
    "combination",
    "concepts",
    "diagram",
    "dimensions",
    "photographs",
    "ranks",
    "replication",
    "rules",
    "scores",
    "typicality",
]
