-- One row per case to give to trusted readers next: a random n of those with no gold, spread evenly over the segments.
-- Parameters: n
-- Reads: _plausibly.case_segments, intermediate/estimation/cases
--   case_id: The case, or the document.
--   segment: Its smallest segment, or all if it has none.

-- Every case has the same chance, so each segment gets its share. md5 is the same in every release of DuckDB.
with open_cases as (
    select id, any_value(case_id) as case_id
    from {{ ref('intermediate/estimation/cases') }}
    group by id
    having not bool_and(is_gold or is_known)
),

placed as (
    select id, coalesce(arg_min(segment, (size, segment)), 'all') as own
    from open_cases
    left join (
        select *, count(*) over (partition by segment) as size from {{ published('case_segments') }}
    ) using (case_id)
    group by id
),

turns as (
    select
        id,
        own,
        (row_number() over (partition by own order by md5('gold:' || id)) - ('0x' || left(md5(own), 4))::integer / 65536)
        / count(*) over (partition by own) as turn
    from placed
)

select id as case_id, own as segment
from turns, (select {{ n | default('n') }} as wanted)
qualify row_number() over (order by turn, id) <= case
    when wanted >= 0 and wanted = floor(wanted) then wanted else error('n is a number of cases: a whole number from 0.')
end
