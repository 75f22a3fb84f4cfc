-- An id or label as trimmed text; NULL if blank. Whole numbers in a float column lose their ".0".
create or replace temp macro tidy(value) as
case
    when typeof(value) in ('DOUBLE', 'FLOAT') then regexp_replace(value::varchar, '\.0$', '')
    else nullif(regexp_replace(value::varchar, '^[\s\v\x85\pZ]+|[\s\v\x85\pZ]+$', '', 'g'), '')
end;

-- What spellings have in common that differ only in case, spacing, quote marks or Unicode form.
create or replace temp macro folded(label) as
nfc_normalize(lower(translate(
    regexp_replace(label, '[\s\pZ]+', ' ', 'g'),
    '‘’“”µ' || array_to_string([chr(n::integer) for n in range(65281, 65375)], ''),  -- full width
    $$''""μ$$ || array_to_string([chr(n::integer) for n in range(33, 127)], '')
)));

-- 64 bits that no DuckDB release will change. Sums of them identify sets, in any order.
create or replace temp macro digest(text) as ('0x' || left(md5(text), 16))::ubigint::hugeint;

-- A word is a run of letters, digits and combining marks, in lower case; a Han character is one.
create or replace temp macro words_of(text) as
regexp_extract_all(
    nfc_normalize(lower(text)), '\p{Han}|(?:[^\PL\p{Han}]|[^\PN\p{Han}])(?:[^\PL\p{Han}]|[^\PN\p{Han}]|\pM)*'
);
