-- Delete a learning's rows about the things that no kept run's input has.
-- Reads: _plausibly.{input}, _plausibly.{table}

delete from _plausibly.{{ table }} as learned
where not exists (from _plausibly.{{ input }} as kept where kept.{{ id }} = learned.{{ id }})
