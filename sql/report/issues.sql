-- The known labels that were checked, from the likeliest to be wrong.
-- Rest: select * from {schema}label_issues where p_wrong is not null order by p_wrong desc, document_id offset {kept}
-- Reads: marts/label_issues

select
    document_id as id, known_label, suggested_label, p_wrong,
    row_number() over likeliest_first as place,
    sum(p_wrong) over likeliest_first as n_expected
from {{ mart('label_issues') }}
where p_wrong is not null
window likeliest_first as (order by p_wrong desc, document_id)
order by place
