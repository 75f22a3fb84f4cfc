-- Remove the stored rows that go.
-- Reads: loading/going, {table}

delete from {{ table }} where rowid in (select row_id from {{ ref('loading/going') }})
