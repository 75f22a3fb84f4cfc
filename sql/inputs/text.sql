-- An id or label as trimmed text; NULL if blank.
create or replace temp macro tidy(value) as
nullif(regexp_replace(value::varchar, '^[\s\v\x85\pZ]+|[\s\v\x85\pZ]+$', '', 'g'), '');

-- What spellings have in common that differ only in letter case, spacing or Unicode form.
create or replace temp macro folded(label) as
nfc_normalize(lower(regexp_replace(label, '[\s\pZ]+', ' ', 'g')));

-- 64 bits that no DuckDB release will change. Sums of them identify sets, in any order.
create or replace temp macro digest(text) as ('0x' || left(md5(text), 16))::ubigint::hugeint;
