-- One row per named reader: how far the other readers share their first choices.
-- Reads: _plausibly.rankings
--   reader_id (key): The reader.
--   n_cases: Their cases that another reader ranked too.
--   agreement: Mean of the others' irn for their first choice, over the others' highest among the labels that they were shown. Up to 1.

-- A label's score in a ranking is its inverse rank.
with places as (
    select * replace (concat('r', round) as round), weight / place as score from {{ published('rankings') }}
),

rankings as (select distinct case_id, reader_id, round, omitted, weight from places),

-- For each reader of a case, the weight of the other rankings that saw every label.
readers as (
    select
        case_id,
        reader_id,
        sum(weight * (omitted = 'below')::integer) as own_weight,
        sum(own_weight) over (partition by case_id) - own_weight as saw_all
    from rankings
    group by case_id, reader_id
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

totals as (
    select case_id, label, sum(score) as score, sum(n_rows) as n_rows, sum(shown) as shown
    from own
    group by case_id, label
),

-- Each label that a named reader's ranking could have put first.
offered as (
    select case_id, reader_id, round, label, place
    from places
    where reader_id is not null and omitted = 'unseen'

    union all

    select case_id, reader_id, round, label, place
    from (from rankings where reader_id is not null and omitted = 'below') as rankings
    inner join totals using (case_id)
    left join places using (case_id, reader_id, round, label)
),

-- The others' score for it, each time that they saw it, lest a label gain by being shown often.
scores as (
    select
        offered.*,
        readers.saw_all,
        case when totals.n_rows > coalesce(own.n_rows, 0) then totals.score - coalesce(own.score, 0) else 0 end
        / nullif(readers.saw_all + totals.shown - coalesce(own.shown, 0), 0) as score
    from offered
    inner join readers using (case_id, reader_id)
    inner join totals using (case_id, label)
    left join own using (case_id, reader_id, label)
),

rounds as (
    select
        case_id,
        reader_id,
        case
            when count(score) > 1 or bool_or(saw_all > 0)
                then avg(score) filter (place = 1) / nullif(max(score), 0)
        end as agreement
    from scores
    group by case_id, reader_id, round
),

cases as (select reader_id, avg(agreement) as agreement from rounds group by reader_id, case_id)

select reader_id, count(agreement) as n_cases, avg(agreement) as agreement
from cases
group by reader_id
