-- The sound matches that were played, with like ones counted together, in an order of their content.
-- Weights are summed as decimals, so that no digit depends on the order of the rows.
-- Reads: {typed}

select
    label_a, label_b, board, case_id, reader_id, played_on,
    {{ is_trusted() }} as is_trusted,
    {% for effect in effects %}{{ effect }}, {% endfor %}
    {% for name, winner in [('wins', 'a'), ('ties', 'tie'), ('losses', 'b')] %}
    coalesce(sum(weight::decimal(18, 8)) filter (winner = '{{ winner }}'), 0)::double as {{ name }},
    {% endfor %}
    count(*) as n_rows
from {{ typed }}
where fault is null and winner is not null and weight >= 1e-8
group by all
order by all
