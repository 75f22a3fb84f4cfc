-- Postgres: update the rows that differ, add the new ones, and count those that have gone. Where only
-- the run differs only that is set, so a trigger on another column fires for real changes alone.
-- Reads: postgres/pairs, {stored}

with pairs as {{ ref('postgres/pairs') }},

changed as (
    update {{ stored }} as target
    set {% for column in columns %}{{ column }} = (whole).{{ column }}{{ ', ' if not loop.last }}{% endfor %}
    from pairs
    where target.ctid = address and not is_gone and has_changed
),

confirmed as (
    update {{ stored }} as target
    set run_id = (whole).run_id
    from pairs
    where
        target.ctid = address and not is_gone and not has_changed
        and target.run_id is distinct from (whole).run_id
),

added as (
    insert into {{ table }} ({{ columns | join(', ') }})
    select (whole).* from pairs where address is null
)

select count(*) from pairs where is_gone
