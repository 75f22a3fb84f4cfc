-- The matches, with numbers for text, and each row's fault. A repeated row with an id counts once.
-- Reads: {boards}, {given}, {spellings}

with repeated as (
    select match_id from {{ given }} where match_id is not null group by match_id having count(*) > 1
),

of_repeated as (select distinct * from {{ given }} semi join repeated using (match_id)),

once as (
    select *, false as is_contradicted from {{ given }} anti join repeated using (match_id)
    union all
    select
        *,
        weight is null and count(distinct lower(winner)) filter (weight is null) over (
            partition by match_id, reader_id, label_a, label_b
        ) > 1
    from of_repeated
    -- A match that has been played is no longer to come.
    qualify winner is not null or count(winner) over (partition by match_id) = 0
)

select
    once.match_id,
    a.label as label_a,
    b.label as label_b,
    lower(once.winner) as winner,
    coalesce(try_cast(once.weight as double), 1) as weight,
    once.reader_id,
    once.case_id,
    case when lower(once.board) != 'all' then boards.label end as board,
    once.played_at is not null as has_time,
    -- A number is taken for seconds since 1970, if it has as many digits as those have had since 1973.
    case
        when try_cast(once.played_at as double) between 1e8 and 1e10
            then make_timestamp((once.played_at::double * 1e6)::bigint)::date
        when try_cast(once.played_at as timestamp) between '0001-01-01' and '9999-12-31'
            then once.played_at::timestamp::date
    end as played_on,
    {% for effect in effects %}coalesce({{ as_number('once.' ~ effect) }}, 0) as {{ effect }},{% endfor %}
    case
        when a.label is null or b.label is null then 'it lacks a label'
        when a.label = b.label then format('"{}" meets itself', a.label)
        when lower(once.winner) not in ('a', 'b', 'tie')
            then format('winner "{}" is not a, b, tie or blank', once.winner)
        when once.is_contradicted then 'one reader gives it two winners'
        when once.weight is not null and (try_cast(once.weight as double) between 0 and $max_weight) is not true
            then format('weight "{}" is not a number from 0 to {:,}', once.weight, $max_weight)
        {% for effect in effects %}
        when once.{{ effect }} is not null and isfinite({{ as_number('once.' ~ effect) }}) is not true
            then format('{} "{}" is not a finite number', $names[{{ loop.index }}], once.{{ effect }})
        {% endfor %}
    end as fault
from once
left join {{ spellings }} as a on once.label_a = a.spelling
left join {{ spellings }} as b on once.label_b = b.spelling
left join {{ boards }} as boards on once.board = boards.spelling
