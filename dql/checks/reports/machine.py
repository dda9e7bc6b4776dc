"""Outcomes for programs: JSON, JUnit XML and GitHub's workflow commands."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence
from typing import Any

from dql.checks.outcome import Failure, Outcome
from dql.checks.reports.text import explanation, tally
from dql.util.names import distinct
from dql.util.text import printable


def as_data(outcome: Outcome) -> dict[str, Any]:
    return {
        "name": outcome.name,
        "status": outcome.status,
        "checked": outcome.checked,
        "failed": outcome.failed,
        "unit": outcome.unit,
        "file": printable(outcome.span.source.name),
        "line": outcome.span.line,
        "message": outcome.headline,
        "failures": [_failure_data(failure) for failure in outcome.failures],
        "unreadable": [{"doc": error.doc, "cause": error.cause} for error in outcome.unreadable],
    }


def _failure_data(failure: Failure) -> dict[str, Any]:
    return {
        "doc": failure.doc,
        "summary": failure.summary,
        "detail": failure.detail,
        "matches": failure.matches,
        "lines": failure.lines,
        "cause": failure.cause or None,
        "group": failure.group,
        "values": failure.values,
        "rows": [{"doc": each.doc, "line": each.line, "values": each.values} for each in failure.offenders],
    }


def junit(outcomes: Sequence[Outcome]) -> str:
    """A suite a file and a case an assertion. A warning passes, and says why in its output."""
    from xml.etree.ElementTree import Element, SubElement, indent, tostring

    def counted(element: Element, members: Sequence[Outcome]) -> Element:
        statuses = [outcome.status for outcome in members]
        counts = {"tests": len(statuses), "failures": statuses.count("fail"), "errors": statuses.count("error")}
        element.attrib |= {name: str(count) for name, count in counts.items()}
        return element

    root = counted(Element("testsuites", name="dql"), outcomes)
    for file in dict.fromkeys(outcome.span.source.name for outcome in outcomes):
        members = [outcome for outcome in outcomes if outcome.span.source.name == file]
        suite = counted(SubElement(root, "testsuite", name=printable(file)), members)
        for outcome, name in zip(members, distinct([printable(each.name) for each in members]), strict=True):
            place = {"classname": printable(file), "file": printable(file), "line": str(outcome.span.line)}
            case = SubElement(suite, "testcase", place, name=name)
            if tag := {"fail": "failure", "error": "error", "warn": "system-out"}.get(outcome.status):
                child = SubElement(
                    case, tag, {} if outcome.status == "warn" else {"message": printable(outcome.headline)}
                )
                child.text = "\n".join(explanation(outcome))
    indent(root)
    return '<?xml version="1.0" encoding="UTF-8"?>\n' + tostring(root, encoding="unicode") + "\n"


def github(outcomes: Sequence[Outcome]) -> Iterator[str]:
    """An annotation on the .dql line of each miss. Every line is one whole command, or DQL's own words."""
    for outcome in outcomes:
        if outcome.status != "pass":
            file = os.path.abspath(outcome.span.source.name)
            place = {"file": os.path.relpath(file, os.environ.get("GITHUB_WORKSPACE")), "line": str(outcome.span.line)}
            properties = (place if os.path.isfile(file) else {}) | {
                "title": f"{outcome.verdict}: " * bool(outcome.verdict) + outcome.name
            }
            listed = ",".join(f"{name}={_escaped(printable(value), '%:,')}" for name, value in properties.items())
            message = _escaped("\n".join(explanation(outcome)), "%\n")
            yield f"::{'warning' if outcome.status == 'warn' else 'error'} {listed}::{message}"
    yield tally(outcomes)


def _escaped(text: str, special: str) -> str:
    return re.sub(f"[{special}]", lambda found: f"%{ord(found[0]):02X}", text)
