-- The view runs, with each error only up to where it could quote a document's text.
-- Reads: {view}

select * replace (regexp_replace(error, '(?s)\s*["(\n].*', ' …') as error) from {{ view }}
