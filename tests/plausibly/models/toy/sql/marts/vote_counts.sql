-- One row per question and choice.
-- Reads: _plausibly.polls, _plausibly.tallies
--   run_id: The latest published run.
--   question: The question.
--   choice: A choice that someone made.
--   votes: Its ballots, with the head start.
--   base_rate: Its share of the ballots on all questions.

select {{ run_id() }} as run_id, question, choice, votes, base_rate
from _plausibly.polls
inner join _plausibly.tallies using (since_run, question)
where {{ held('polls') }}
