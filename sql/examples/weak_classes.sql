-- Which classes of documents most need more known labels, and what are they about?
-- Reads: label_quality, label_words

select label, n_known, n_documents, recall, list(word order by rank)[:5] as words
from label_quality
left join label_words using (label)
group by all
order by recall nulls first, n_documents desc
limit 10
