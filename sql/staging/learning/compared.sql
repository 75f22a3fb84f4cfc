-- One row, which counts the cases that have a second reader.
-- Reads: {cases}

select count(*) as n from {{ cases }} where not is_lone
