-- Whether a cleaned input differs from its history. The union gives both the same types, and so hashes.
-- Reads: {before}, {staged}

{% set names %}{% for column in columns %}{{ column }}, {% endfor %}{% endset %}
select coalesce(sum(side * hash(hash({{ names }} 1))::hugeint), 0) != 0 as differs
from (
    select {{ names }} 1 as side from {{ staged }}
    union all
    select {{ names }} -1 from {{ before }}
)
