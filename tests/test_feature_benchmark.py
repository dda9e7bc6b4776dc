import pytest

from benchmarks import feature_cases
from dql.language.parser import parse_script


def test_every_feature_has_a_case_that_parses():
    cases = feature_cases.all_cases()
    statements = [case.arguments[-1] for name, case in cases.items() if name.startswith(("value", "pseudo-class"))]
    assert all(parse_script(each, {}, "case") for each in statements)


def test_a_feature_without_a_case_is_an_error(monkeypatch):
    monkeypatch.setattr(feature_cases, "COMMANDS", ["check", "novel"])
    with pytest.raises(LookupError, match="no case for the command novel"):
        feature_cases.all_cases()
