import inspect
import json

import pytest

from plausibly.models.protocol import Options
from plausibly.models.rankings.options import RankingOptions
from plausibly.models.registry import MODELS
from plausibly.settings import Settings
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
    shared = set(RankingOptions.model_fields) - {"omitted", "learn", "validate", "relearn"}
    assert {name: sampler[name].default for name in shared} == Settings().model_dump(include=shared)


def test_models_that_share_an_option_declare_it_alike():
    for model in MODELS:
        for name, field in model.options.model_fields.items():
            assert repr(field) == repr(Settings.model_fields[name])


def test_a_new_option_refits_nothing_until_it_is_used():
    class Later(RankingOptions):
        damping: float = 0.5

    assert Later().fingerprint == RankingOptions().fingerprint
    assert len({Later(damping=damping).fingerprint for damping in (0.4, 0.5, 0.6)}) == 3
    assert Options().fingerprint == "[1]"


def test_status_reads_the_settings_of_another_release(study):
    study.run("--reliability", 2)
    other = {"reliability": 2, "telepathy": True, "only": "dreams", "device": "tpu"}
    study.sql(f"update _plausibly.runs set settings = '{json.dumps(other)}'")
    assert "0 cases waiting to be fitted, 4 unchanged" in study.ok("status").out
    study.ok("report")
    study.run()
