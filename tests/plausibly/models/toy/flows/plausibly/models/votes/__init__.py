"""A plain count of ballots, set against each label's share of all the ballots."""

from pydantic import Field

from plausibly.inputs import InputTable
from plausibly.models.protocol import Model, Options, Staged, Summary, Work
from plausibly.warehouse.history import History
from plausibly.warehouse.steps import Steps

BALLOTS = InputTable(
    name="ballots",
    noun="ballot",
    required=("question", "voter", "choice"),
    optional=(),
    unit=("question", "voter"),
    answer=("choice",),
    help="The table or view of ballots, or none.",
)
ELECTORATES = History("electorates", details=("base_rates",))
POLLS = History("polls", key=("question",), details=("tallies",))


class VoteOptions(Options):
    head_start: int = Field(default=0, ge=0)
    """Votes that each choice has before the count."""


class Votes(Model[VoteOptions]):
    options = VoteOptions
    only = "votes"
    noun = "ballot"
    inputs = (BALLOTS,)
    outputs = ("vote_counts",)
    history = ELECTORATES, POLLS

    def stage(self, staging, options):
        steps = Steps(staging, "staging/votes", given=staging.read(BALLOTS))
        checked, ballots = steps.query("checked"), steps.save("ballots")
        learn = staging.find_changes(ELECTORATES, steps.save("electorate"))
        infer = staging.find_changes(POLLS, steps.save("polls", fingerprint=options.fingerprint))
        return Staged(
            ballots.n_rows,
            staging.rejects(checked, "ballot", *BALLOTS.unit),
            staging.losses(staging.published("polls"), steps["polls"], "question", "question"),
            learn=Work(learn, "ballot", shared={"ballots": ballots}),
            infer=Work(infer, "question", rows={"ballots": ballots}),
            status=[f"{infer.changed} questions to count"],
        )

    def learn(self, batch, options):
        rates = batch.tables["ballots"]["choice"].value_counts(name="base_rate", normalize=True)
        return {"electorates": rates.count().select(n_choices="choice"), "base_rates": rates}

    def infer(self, batch, options):
        ballots, rates = batch.tables["ballots"], batch.tables["base_rates"]
        tallies = ballots.group_by("question", "choice").len("votes").join(rates, on="choice")
        return {
            "polls": ballots.group_by("question").len("n_ballots"),
            "tallies": tallies.with_columns(tallies["votes"] + options.head_start),
        }

    def summarise(self, published, options):
        n = published.row("summaries/polls").n
        return Summary([(n, "questions counted")] if n else [])
