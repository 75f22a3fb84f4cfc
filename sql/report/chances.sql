-- The five likeliest labels of the documents that are shown.
-- Reads: marts/document_label_probabilities, {documents}

select document_id as id, label, probability
from {{ mart('document_label_probabilities') }}
semi join (select id as document_id from {{ documents }}) using (document_id)
qualify row_number() over (partition by document_id order by probability desc, label) <= 5
order by id, probability desc, label
