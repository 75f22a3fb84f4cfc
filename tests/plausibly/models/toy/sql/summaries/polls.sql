-- One row, which counts the published questions.
-- Reads: _plausibly.polls

select count(*) as n from {{ published('polls') }}
