-- The text of each document and case. A case has that of a document which is linked to it.
-- Reads: {documents}

select 'document' as kind, document_id as id, text from {{ documents }}
union all
select 'case', case_id, arg_min(text, document_id) from {{ documents }} group by case_id
