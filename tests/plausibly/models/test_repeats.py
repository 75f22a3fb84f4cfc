"""A reader's repeated answers to one case count as one reader."""

import polars as pl
import pytest

import plausibly


def means(rankings, **options):
    """Fit rankings such as ("ann", "a>b=c"), each in a round of its own."""
    rows = [
        {"case_id": "c", "reader_id": reader, "round": n, "label": label, "rank": rank}
        for n, (reader, order) in enumerate(rankings)
        for rank, tie in enumerate(order.split(">"), start=1)
        for label in tie.split("=")
    ]
    frame = pl.DataFrame(rows).with_columns(**options.pop("columns", {}))
    found = plausibly.aggregate(frame, **options).plausibilities
    return dict(found["label", "plausibility"].rows())


def test_rounds_share_one_vote_unless_they_have_weights():
    votes = [("ann", "moth")] * 4 + [("ann", "wasp"), ("bo", "wasp"), ("cy", "wasp")]
    assert means(votes)["moth"] == pytest.approx((1 + 4 / 5) / 5)
    assert means(votes, columns={"weight": 1})["moth"] == pytest.approx((1 + 4) / 9)


@pytest.mark.parametrize("omitted", ["below", "unseen"])
def test_saying_the_same_again_changes_nothing(omitted):
    once = [("ann", "a=b>c"), ("bo", "c>b>a")]
    assert means(once + once[:1] * 2, omitted=omitted) == means(once, omitted=omitted)


def test_a_judge_of_different_pairs_keeps_every_comparison():
    pairs = ["a>b", "a>b", "b>c", "a>c"]
    by_one, by_many = [("judge", pair) for pair in pairs], [*enumerate(pairs)]
    assert means(by_one, omitted="unseen") == means(by_many, omitted="unseen")


def test_a_part_of_a_tie_counts_as_picks():
    found = means([("ann", "a=b"), ("ann", "c")], omitted="below")
    assert found == pytest.approx(dict.fromkeys("abc", 1 / 3))


def test_many_different_rounds_are_sampled_rightly():
    orders = "a>b>c", *["a>c>b"] * 199
    found = means([("ann", order) for order in orders], omitted="below", draws=2000)
    assert found == pytest.approx({"a": 1 / 2, "c": 1 / 3, "b": 1 / 6}, abs=0.015)


def test_a_run_refits_a_case_whose_readers_turn_out_to_be_one(project):
    header = "case_id,reader_id,round,label\n"
    project.load(
        "rankings", header + "c,a,1,moth\nc,b,2,moth\nc,c,3,moth\nc,d,1,wasp\nc,e,1,wasp\n"
    )
    project.run("--no-learn")
    again = header + "c,a,1,moth\nc,a,2,moth\nc,a,3,moth\nc,d,1,wasp\nc,e,1,wasp\n"
    project.load("rankings", again, "--replace")
    assert "Counted 3 rankings as 1" in project.run("--no-learn").err
    assert project.sql("select label from case_labels") == [("wasp",)]
