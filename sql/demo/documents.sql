-- Some notes that were labelled from their words alone.
-- Reads: document_labels, documents

select text, label, probability, runner_up
from document_labels
inner join documents using (document_id)
where source = 'model'
order by document_id
limit 5
