-- Whether each named reader is wrong on each case with gold. A rating is wrong if, less its reader's
-- leniency, it is over a quarter of the scale from the trusted readers', or for a tag on their other side.
-- Reads: _plausibly.given_ratings, _plausibly.gold, _plausibly.raters, _plausibly.scales
-- Reads: intermediate/estimation/trusted_means, intermediate/first_choices

select 'rankings' as source, case_id as id, reader_id, 1 - sum(share * (firsts.label = gold.label)::integer) as wrong
from {{ ref('intermediate/first_choices', only_cases=published('gold')) }} as firsts
inner join {{ published('gold') }} as gold using (case_id)
where reader_id is not null
group by case_id, reader_id

union all

select
    'ratings',
    concat(len(question), ':', question, case_id),
    reader_id,
    avg(case
        when points = [0, 1]::double[] then abs(rating - truth) > 0.5
        else abs(rating - coalesce(leniency, 0) - truth) > (points[-1] - points[1]) / 4
    end::integer)
from {{ published('given_ratings') }}
inner join {{ ref('intermediate/estimation/trusted_means') }} using (question, case_id)
inner join {{ published('scales') }} using (question)
left join {{ published('scales', 'raters', 'question') }} using (question, reader_id)
where not is_trusted and reader_id is not null
group by question, case_id, reader_id
