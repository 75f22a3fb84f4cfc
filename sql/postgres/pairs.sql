-- Postgres: each stored row's `address`, beside the incoming row of its key. Either may be missing.
-- Rows that share a key are paired in the order of their values. Keys are compared as text, in
-- which NULL equals NULL and a join can still use a hash.
-- Reads: {incoming}, {stored}

{% set identity = 'row(' ~ key | join(', ') ~ ')::text collate "C"' %}
{% set number = 'row_number() over (partition by ' ~ identity ~ ' order by ' ~ values | join(', ') ~ ')' %}
select
    stored.address,
    incoming.copy_number is null as is_gone,
    stored.content is distinct from incoming.content as has_changed,
    incoming.whole
from (
    select ctid as address, {{ identity }} as row_key, {{ number }} as copy_number,
        row({{ values | join(', ') }}) as content
    from {{ stored }} as kept
) as stored
full join (
    select given as whole, {{ identity }} as row_key, {{ number }} as copy_number,
        row({{ values | join(', ') }}) as content
    from {{ incoming }} as given
) as incoming on stored.row_key = incoming.row_key and stored.copy_number = incoming.copy_number
