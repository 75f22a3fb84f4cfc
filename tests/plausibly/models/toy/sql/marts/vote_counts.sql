-- One row per question and choice.
-- Reads: _plausibly.polls, _plausibly.tallies
--   question (key): The question.
--   choice (key): A choice that someone made.
--   votes: Its ballots, with the head start.
--   base_rate: Its share of the ballots on all questions.

from {{ published('polls', 'tallies', 'question') }}
