-- The cases and documents of gold_plan($n), as the rows of report/tasks. A reader is told nothing of them.
-- Reads: marts/gold_plan, report/texts

with planned as (from {{ ref('marts/gold_plan', n='$n::bigint') }}),

texts as {{ ref('report/texts') }}

select
    coalesce(texts.kind, 'case') as kind, planned.case_id as id, texts.text, 'It was drawn at random.' as reason,
    row_number() over (order by md5(planned.case_id)) as priority
from planned
left join texts on planned.case_id = texts.id
qualify row_number() over (partition by planned.case_id order by texts.kind) = 1
order by priority
