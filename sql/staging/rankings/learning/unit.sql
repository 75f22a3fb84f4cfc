-- The study as one unit, with a hash of all that learning from it depends on. No row unless $wanted.
-- Reads: {cases}, {catalogue}, {gold}, {sample}

with parts as (
    select
        md5(concat($fingerprint, (
            select sum({{ digest('to_json([case_id, label])') }}) from {{ gold }}
        ))) as basis,
        (select sum({{ digest('label') }}) from {{ catalogue }}) as labels,
        sum({{ digest("concat(signed_content, ':', case_id)") }}) as content,
        count(*) as n_cases
    from {{ cases }}
    where $wanted
)

select
    md5(concat_ws(':', basis, labels, content)) as content_hash,
    basis,
    n_cases,
    $learn as may_learn,
    (select count(*) from {{ sample }}) as size
from parts
where n_cases > 0
