-- One row per class and telling word, up to 20 a class.
-- Reads: _plausibly.class_words, _plausibly.corpora
--   label (key): The class.
--   word (key): A word that is commoner in its documents than in the others.
--   rank: Place within the class by weight, from 1.
--   weight: p log(p / q), where p and q are the shares of its and of other documents with the word.

from {{ published('corpora', 'class_words') }}
