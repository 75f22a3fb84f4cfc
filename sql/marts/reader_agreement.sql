-- One row per named reader: how far the other readers share their first choices.
-- Reads: intermediate/inverse_ranks
--   run_id: The latest published run.
--   reader_id: The reader.
--   n_cases: Their cases that another reader ranked too.
--   agreement: Mean of the others' irn for their first choice, over the others' highest. Up to 1.

with places as {{ ref('intermediate/inverse_ranks') }},

totals as (
    select case_id, label, sum(score) as score, count(*) as n_rows
    from places
    group by case_id, label
),

own as (
    select case_id, reader_id, label, sum(score) as score, count(*) as n_rows
    from places
    where reader_id is not null
    group by case_id, reader_id, label
),

readers as (select distinct case_id, reader_id from own),

-- For each reader of a case, the labels that someone else listed.
others as (
    select
        readers.case_id, readers.reader_id, totals.label,
        totals.score - coalesce(own.score, 0) as score
    from readers
    inner join totals on readers.case_id = totals.case_id
    left join own
        on
            readers.case_id = own.case_id
            and readers.reader_id = own.reader_id
            and totals.label = own.label
    where totals.n_rows > coalesce(own.n_rows, 0)
),

highest as (
    select case_id, reader_id, max(score) as score from others group by case_id, reader_id
),

first_choices as (
    select places.case_id, places.reader_id, avg(coalesce(others.score, 0)) as score
    from places
    left join others
        on
            places.case_id = others.case_id
            and places.reader_id = others.reader_id
            and places.label = others.label
    where places.place = 1 and places.reader_id is not null
    group by places.case_id, places.reader_id, places.round
),

cases as (
    select firsts.reader_id, avg(firsts.score / highest.score) as agreement
    from first_choices as firsts
    left join highest on firsts.case_id = highest.case_id and firsts.reader_id = highest.reader_id
    group by firsts.reader_id, firsts.case_id
)

select {{ run_id() }} as run_id, reader_id, count(agreement) as n_cases, avg(agreement) as agreement
from cases
group by reader_id
