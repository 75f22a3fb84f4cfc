-- One row per class and telling word, up to 20 a class.
-- Name: reserved
-- Reads: _plausibly.class_words, _plausibly.corpora
--   run_id: The latest published run.
--   label: The class.
--   word: A word that is commoner in its documents than in the others.
--   rank: Place within the class by weight, from 1.
--   weight: p log(p / q), where p and q are the shares of its and of other documents with the word.

select
    {{ run_id() }} as run_id,
    words.label,
    words.word,
    words.rank,
    words.weight
from _plausibly.corpora
inner join _plausibly.class_words as words on corpora.since_run = words.since_run
where {{ held('corpora') }}
