-- No documents, but their columns. Labelling these withdraws every published label.
-- Reads: {documents}

from {{ documents }} limit 0
