-- One row per named reader: how far the other readers share their first choices.
-- Reads: _plausibly.rankings
--   reader_id (key): The reader.
--   n_cases: Their cases that another reader ranked too.
--   agreement: Mean of the others' irn for their first choice, over the others' highest among the labels that they were shown. Up to 1.

-- A label's score in a ranking is its inverse rank.
with places as not materialized (
    select * replace (concat('r', round) as round), weight / place as score from {{ published('rankings') }}
),

-- Each ranking, with the weight of its reader's rankings that saw every label, and that of the others'.
rankings as (
    select
        *,
        sum(weight * (omitted = 'below')::integer) over (partition by case_id, reader_id) as own_weight,
        sum(weight * (omitted = 'below')::integer) over (partition by case_id) - own_weight as saw_all
    from (select distinct case_id, reader_id, round, omitted, weight from places where place = 1)
),

totals as (
    select
        case_id, label,
        sum(score) as score,
        count(*) as n_rows,
        sum(weight * (omitted = 'unseen')::integer) as shown
    from places
    group by case_id, label
),

-- Where all saw every label, one that trails by more than a reader can give is nobody's best.
contenders as (
    select totals.*
    from totals
    inner join (select case_id, max(score) as best, max(shown) as most_shown from totals group by case_id) as bests
        using (case_id)
    inner join (
        select case_id, max(own_weight) as most_own from rankings where reader_id is not null group by case_id
    ) as readers using (case_id)
    where most_shown > 0 or score >= best - most_own - 1e-6
),

-- Each named reader's first choices, and each label that their ranking could have put first.
offered as (
    select
        case_id, reader_id, round, label, saw_all, totals.score, n_rows, shown,
        place = 1 as is_first, places.omitted = 'unseen' as is_offered
    from places
    inner join rankings using (case_id, reader_id, round)
    inner join totals using (case_id, label)
    where place = 1 or places.omitted = 'unseen'

    union all

    select case_id, reader_id, round, label, saw_all, score, n_rows, shown, false, true
    from (from rankings where reader_id is not null and omitted = 'below') as rankings
    inner join contenders using (case_id)
),

own as (
    select
        case_id, reader_id, label,
        sum(score) as score,
        count(*) as n_rows,
        sum(weight * (omitted = 'unseen')::integer) as shown
    from places
    group by case_id, reader_id, label
),

-- The others' score for it, each time that they saw it, lest a label gain by being shown often.
scores as (
    select
        case_id, reader_id, round, saw_all, is_first, is_offered,
        case when offered.n_rows > coalesce(own.n_rows, 0) then offered.score - coalesce(own.score, 0) else 0 end
        / nullif(saw_all + offered.shown - coalesce(own.shown, 0), 0) as score
    from offered
    left join own using (case_id, reader_id, label)
),

rounds as (
    select
        case_id,
        reader_id,
        case
            when count(score) filter (is_offered) > 1 or bool_or(saw_all > 0)
                then avg(score) filter (is_first) / nullif(max(score), 0)
        end as agreement
    from scores
    group by case_id, reader_id, round
),

cases as (select reader_id, avg(agreement) as agreement from rounds group by reader_id, case_id)

select reader_id, count(agreement) as n_cases, avg(agreement) as agreement
from cases
group by reader_id
