-- The documents, from the most doubtful on. With `texts`, each has the start of its own.
-- Rest: select documents.* from {schema}document_labels as documents left join {schema}label_issues using (document_id) left join {schema}review_queue as queue on kind = 'document' and id = document_id order by priority nulls last, coalesce(1 - p_wrong, probability), document_id offset {kept}
-- Reads: intermediate/documents, marts/label_issues, {all_queue}, {texts}

select
    documents.document_id as id, documents.label, probability as certainty, runner_up, source,
    documents.case_id, hidden_guess, familiarity, queue.reason,
    case when queue.id is not null then 'in doubt' when source = 'known' then 'known' else 'clear' end as standing,
    {% if texts %}left(texts.text, $longest) || case when length(texts.text) > $longest then '…' else '' end
    {% else %}null::varchar{% endif %} as text
from {{ ref('intermediate/documents') }} as documents
left join {{ mart('label_issues') }} as issues on documents.document_id = issues.document_id
left join {{ all_queue }} as queue on queue.kind = 'document' and documents.document_id = queue.id
{% if texts %}
left join (select document_id, min(text) as text from {{ texts }} group by document_id) as texts
    on documents.document_id = texts.document_id
{% endif %}
order by queue.priority nulls last, coalesce(1 - issues.p_wrong, probability), documents.document_id
