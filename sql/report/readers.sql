-- The named readers of the rankings and of the matches, from the least reliable on.
-- Rest: select * from {schema}reader_agreement full join {schema}reader_quality using (run_id, reader_id)
-- Reads: _plausibly.rankings, marts/reader_agreement, marts/reader_quality

with ranked as (
    select reader_id, 'rankings' as source, count(distinct case_id) as n_ranked
    from {{ published('rankings') }}
    where reader_id is not null and place = 1
    group by reader_id
)

select
    reader_id as id, source, coalesce(n_ranked, quality.n_cases) as n_cases, agreement,
    accuracy, low, high, n_gold, gold_accuracy, expected_accuracy, favourite, worth,
    coalesce(flag, case when disagrees then 'disagrees' end) as flag
from ranked
left join (select reader_id, agreement from {{ mart('reader_agreement') }}) using (reader_id)
full join {{ mart('reader_quality') }} as quality using (reader_id, source)
order by coalesce(quality.flag is null and disagrees is not true, true), coalesce(high, agreement) nulls last, id, source
