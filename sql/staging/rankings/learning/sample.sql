-- The cases to learn from: some at random up to $most_rows, some of each reader's, and some gold.
-- No choice depends on a case's labels, which would bias the base rates.
-- Reads: {cases}, {gold}, {rankings}

with lots as (
    select
        case_id,
        greatest(n_rows, bulk / 8) as cost,
        {{ digest("concat($seed, ':', case_id)") }}::ubigint as lot
    from {{ cases }}
),

-- A case is wanted if its turn is at most 1 for any reason.
turns as (
    select case_id, (sum(cost) over (order by lot, case_id) - cost) / $most_rows as turn from lots

    union all

    select unnest(firsts), generate_subscripts(firsts, 1) / $reader_cases
    from (
        select min_by(case_id, lot, $reader_cases) as firsts
        from (select distinct case_id, reader_id from {{ rankings }} where $learn and reader_id is not null)
        inner join lots using (case_id)
        group by reader_id
    )

    union all

    select case_id, row_number() over (order by lot, case_id) / $gold_cases
    from lots
    semi join {{ gold }} using (case_id)
)

select case_id
from (select case_id, min(turn) as turn from turns group by case_id)
inner join lots using (case_id)
where turn <= 1
qualify sum(cost) over (order by turn, lot, case_id) - cost <= 4 * $most_rows
