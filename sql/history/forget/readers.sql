-- Give anonymous ids to a learning's readers whom no kept run's input has. Their numbers still count.
-- Reads: _plausibly.{input}, _plausibly.{table}

update _plausibly.{{ table }} as learned
set reader_id = md5($salt || reader_id)
where not exists (from _plausibly.{{ input }} as kept where kept.reader_id = learned.reader_id)
