-- The rankings as a sampler gets them: all, or those of some cases.
-- Reads: {rankings}, {wanted}

select
    case_id,
    reader_id,
    {{ digest('round') }}::ubigint as round,
    label,
    place,
    weight,
    omitted = 'unseen' as unseen
from {{ rankings }}
{% if wanted %}semi join {{ wanted }} using (case_id){% endif %}
