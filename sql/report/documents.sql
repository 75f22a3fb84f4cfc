-- The documents, from the most doubtful on. With `texts`, each has the start of its own.
-- Rest: select documents.* from {schema}document_labels as documents left join {schema}review_queue as queue on kind = 'document' and id = document_id order by priority nulls last, probability, document_id offset {kept}
-- Reads: intermediate/documents, {all_queue}, {texts}

select
    documents.document_id as id, documents.label, probability as certainty, runner_up, source,
    documents.case_id, hidden_guess, hidden_certainty, hidden_probability, familiarity, queue.reason,
    case when queue.id is not null then 'in doubt' when source = 'known' then 'known' else 'clear' end as standing,
    {% if texts %}left(texts.text, $longest) || case when length(texts.text) > $longest then '…' else '' end
    {% else %}null::varchar{% endif %} as text
from {{ ref('intermediate/documents') }} as documents
left join {{ all_queue }} as queue on queue.kind = 'document' and documents.document_id = queue.id
{% if texts %}
left join (select document_id, min(text) as text from {{ texts }} group by document_id) as texts
    on documents.document_id = texts.document_id
{% endif %}
order by queue.priority nulls last, probability, documents.document_id
