import inspect
import json

import pytest

from plausibly.settings import MODEL, Settings
from sampler_core import fit_rankings


@pytest.mark.parametrize(
    ("option", "value", "remedy"),
    [
        ("--reliability", "0", "greater than or equal to 1"),
        ("--reliability", "2.5", "integer"),
        ("--reliability", "many", "integer"),
        ("--prior-shape", "0.001", "0.01"),
        ("--prior-shape", "nan", "should be"),
        ("--omitted", "above", "'below' or 'unseen'"),
        ("--unlisted", "all", "'pooled', 'each' or 'none'"),
        ("--draws", "1", "4"),
        ("--chains", "0", "1"),
        ("--warmup", "-1", "0"),
        ("--seed", "-1", "0"),
        ("--max-loss", "25", "less than or equal to 1"),
        ("--analysis", 'x"; drop table rankings; --', "a letter"),
        ("--analysis", "_plausibly", "a letter"),
        ("--analysis", "temp", "DuckDB keeps"),
        ("--analysis", "warehouse", "Choose another name"),
        ("--rankings", "nowhere", "no such table"),
        ("--lock-timeout", "-1", "0 seconds or more"),
        ("--colour", "red", "--help"),
    ],
)
def test_an_impossible_option(study, option, value, remedy):
    message = study.refused("run", "--direct", option, value)
    assert option in message
    assert remedy in message
    assert message.count("\n") == 1


def test_flags_override_the_file_which_overrides_the_defaults(study):
    study.write("plausibly.toml", "reliability = 3\nprior-shape = 0.5\nkeep_draws = 2\nfull = true")
    study.run("--reliability", 1, "--no-full")
    changed = {"prior_shape": 0.5, "keep_draws": 2}
    assert json.loads(*study.last_run("settings")) == Settings().model_dump() | changed


@pytest.mark.parametrize(
    ("text", "cause"),
    [("reliabilty = 3", "not an option"), ("draws = 0", "draws is 0"), ("omitted = x", "line 1")],
)
def test_a_fault_in_the_file_names_the_file(study, text, cause):
    study.write("plausibly.toml", text + "\n")
    message = study.refused("run", "--direct")
    assert "plausibly.toml" in message
    assert cause in message


def test_the_defaults_are_those_of_the_sampler():
    sampler = inspect.signature(fit_rankings).parameters
    shared = set(MODEL) - {"omitted"}
    assert {name: sampler[name].default for name in shared} == Settings().model_dump(include=shared)
