-- The rankings as a sampler gets them: all, or those of some cases.
-- Reads: {rankings}, {repeats}, {wanted}

select
    case_id,
    reader_id,
    {{ digest('round') }}::ubigint as round,
    label,
    place,
    weight,
    omitted = 'unseen' as unseen,
    coalesce(n_rounds, 1)::integer as n_rounds
from {{ rankings }}
left join {{ repeats }} using (case_id, reader_id, omitted)
{% if wanted %}semi join {{ wanted }} using (case_id){% endif %}
