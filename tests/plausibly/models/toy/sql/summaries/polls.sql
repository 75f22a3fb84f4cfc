-- One row, which counts the published questions.
-- Reads: _plausibly.polls

select count(*) as n from _plausibly.polls where {{ held('polls') }}
