-- The cases, each with a hash of all that its learned results depend on. A new label changes none,
-- but one that has left the catalogue since the learning changes all. There are `newcomers` only if
-- the `unit` is the stored learning.
-- Reads: _plausibly.learned_labels, _plausibly.learnings, {cases}, {catalogue}, {gold}, {newcomers}
-- Reads: {rankings}, {unit}

select cases.* replace (
    md5(concat_ws(
        ':', $fingerprint, cases.signed_content, to_json(gold.label),
        (select content_hash from {{ unit }})
        {% if newcomers %}, (
            select sum({{ digest('label') }})
            from {{ published('learnings', 'learned_labels') }}
            anti join {{ catalogue }} using (label)
        ), newcomers.standings{% endif %}
    )) as content_hash
)
from {{ cases }} as cases
left join {{ gold }} as gold on cases.case_id = gold.case_id
{% if newcomers -%}
left join (
    select case_id, sum({{ digest("concat(reader_id, ':', standing)") }}) as standings
    from {{ rankings }}
    inner join {{ newcomers }} using (reader_id)
    group by case_id
) as newcomers on cases.case_id = newcomers.case_id
{%- endif %}
