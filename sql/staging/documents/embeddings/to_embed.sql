-- Each text that has to be embedded now.
-- Reads: {corpus}, {texts}, {units}

select distinct texts.text_hash, corpus.whole_text as text
from {{ texts }} as texts
semi join (from {{ units }} where changed) as units using (text_hash)
inner join {{ corpus }} as corpus using (document_id)
