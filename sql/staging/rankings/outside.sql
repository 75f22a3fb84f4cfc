-- One row: how many rankings list a label that the catalogue lacks, and those labels.
-- Reads: {answers}, {matches}

select
    count(distinct (answers.case_id, answers.reader_id, answers.round)) as rankings,
    coalesce(list(distinct matches.spelling order by matches.spelling), []) as spellings
from {{ answers }} as answers
inner join {{ matches }} as matches on answers.label = matches.spelling
where matches.fault is not null
