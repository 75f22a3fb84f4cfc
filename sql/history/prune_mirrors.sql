-- Forget what sources put in an input table, if they are all forgotten themselves.
-- Reads: _plausibly.mirrors, _plausibly.source_parts

delete from _plausibly.mirrors
where len(filled) > 0 and not exists (from _plausibly.source_parts where list_contains(filled, source))
