select
    count(distinct (answers.case_id, answers.reader_id, answers.round)) as rankings,
    coalesce(list(distinct matches.spelling order by matches.spelling), []) as spellings
from given_answers as answers
inner join staged_matches as matches on answers.label = matches.spelling
where matches.fault is not null
