-- Forget the telling words that only withdrawn documents had.
-- Reads: _plausibly.class_words, {withdrawn}, {words}

delete from _plausibly.class_words
where since_run in (select since_run from {{ withdrawn }}) and word not in (select word from {{ words }})
