-- How many rows are in only one of a cleaned input and its history.
-- Reads: {before}, {staged}

{% set names %}{% for column in columns %}{{ column }}, {% endfor %}{% endset %}
select count(*) as n
from (
    select {{ names }} 1 as side from {{ staged }}
    union all
    select {{ names }} -1 from {{ before }}
)
group by {{ names }}
having sum(side) != 0
limit 1
