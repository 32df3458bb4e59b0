"""The outcome of several tests, for people and for build servers."""

import re
from collections.abc import Iterable, Sequence
from xml.etree import ElementTree

from typing_extensions import TypedDict

from runtime.testing.coverage import Coverage, PipelineCoverage
from runtime.testing.trial import Verdict

_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


class TestOutcome(TypedDict):
    name: str
    pipeline: str
    passed: bool
    failures: list[str]
    error: str | None
    durationInMs: int


class TestReport(TypedDict):
    """Coverage is of the tested pipelines and of those that they call."""

    tests: list[TestOutcome]
    coverage: list[PipelineCoverage]


def report(verdicts: Sequence[Verdict]) -> TestReport:
    merged: dict[str, Coverage] = {}
    for each in (each for verdict in verdicts for each in verdict.coverage):
        merged.setdefault(each.pipeline.name, Coverage(each.pipeline)).merge(each)
    return {
        "tests": [outcome(each) for each in verdicts],
        "coverage": [merged[name].to_json() for name in sorted(merged)],
    }


def outcome(verdict: Verdict) -> TestOutcome:
    return {
        "name": verdict.name,
        "pipeline": verdict.pipeline,
        "passed": verdict.passed,
        "failures": verdict.failures,
        "error": verdict.error,
        "durationInMs": round(verdict.seconds * 1000),
    }


def junit_xml(suite_name: str, verdicts: Sequence[Verdict]) -> bytes:
    root = ElementTree.Element("testsuites")
    suite = _element(
        root,
        "testsuite",
        name=suite_name,
        tests=len(verdicts),
        failures=sum(bool(each.failures) and not each.error for each in verdicts),
        errors=sum(bool(each.error) for each in verdicts),
        time=f"{sum(each.seconds for each in verdicts):.3f}",
    )
    for each in verdicts:
        case = _element(
            suite, "testcase", classname=each.pipeline, name=each.name, time=f"{each.seconds:.3f}"
        )
        if lines := [each.error] if each.error else each.failures:
            _element(case, "error" if each.error else "failure", lines, message=lines[0])
    ElementTree.indent(root)
    encoded: bytes = ElementTree.tostring(root, "utf-8", xml_declaration=True)
    return encoded


def _element(
    parent: ElementTree.Element, tag: str, lines: Iterable[str] = (), **attributes: object
) -> ElementTree.Element:
    element = ElementTree.SubElement(
        parent, tag, {key: _NOT_XML.sub("\ufffd", str(value)) for key, value in attributes.items()}
    )
    element.text = _NOT_XML.sub("\ufffd", "\n".join(lines)) or None
    return element
