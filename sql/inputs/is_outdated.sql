(
    regexp_extract(stored.round::varchar, '(?s)^(.*#)\d+(/[^/]*)?$', 1)
    in (select unnest(getvariable('origins')))
    and tidy(stored.case_id) in (select case_id from incoming)
)
