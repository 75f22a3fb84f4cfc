-- The readers whom the published learning knows too little of: their cases have doubled since, and
-- grown by $new_cases. `standing` changes each time that they double again.
-- Reads: _plausibly.learnings, _plausibly.rankings, {rankings}

select reader_id, floor(log2(n_cases / $new_cases))::integer as standing
from (select reader_id, count(distinct case_id) as n_cases from {{ rankings }} group by reader_id)
left join (
    select reader_id, count(distinct case_id) as n_learned
    from {{ published('rankings') }}
    where since_run <= (select since_run from {{ published('learnings') }})
    group by reader_id
) using (reader_id)
where
    reader_id is not null
    and n_cases >= greatest(coalesce(n_learned, 0) + $new_cases, 2 * n_learned)
    and exists (from {{ published('learnings') }} where concentration is not null)
