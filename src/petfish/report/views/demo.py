"""The comparison, and then the pet fish."""

from petfish.base.findings import Findings
from petfish.report.view import View
from petfish.report.views import compare, compose


def views(findings: Findings) -> list[View]:
    return compare.views(findings) + compose.views(findings.exhibits["pet_fish"])
