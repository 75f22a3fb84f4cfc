-- Postgres: delete the rows that have gone. One that `is_needed` by a user stays, with its `results`
-- emptied. Count those.
-- Reads: postgres/pairs, {stored}

with pairs as {{ ref('postgres/pairs') }},

gone as (
    select address, {{ is_needed }} as is_needed
    from {{ stored }} as target
    inner join pairs on target.ctid = address
    where is_gone
),

{% if results %}
emptied as (
    update {{ stored }} as target
    set {{ results | join(' = null, ') }} = null
    from gone
    where target.ctid = gone.address and gone.is_needed and num_nonnulls({{ results | join(', ') }}) > 0
),
{% endif %}

deleted as (
    delete from {{ stored }} as target
    using gone
    where target.ctid = gone.address and not gone.is_needed
)

select count(*) from gone where is_needed
