{# The expressions that every file can use. Each argument is SQL. #}

{# An id or label as trimmed text; NULL if blank. A number loses the zeros after its point, and an
   instant is in UTC. #}
{% macro tidy(value) -%}
case
    when typeof({{ value }}) in ('DOUBLE', 'FLOAT') then regexp_replace({{ value }}::varchar, '\.0$', '')
    when typeof({{ value }}) like 'DECIMAL%' then regexp_replace({{ value }}::varchar, '(\.\d*[1-9])0+$|\.0+$', '\1')
    when typeof({{ value }}) = 'TIMESTAMP WITH TIME ZONE'
        then make_timestamp(epoch_us({{ value }}::varchar::timestamptz)) || '+00'
    else nullif(regexp_replace({{ value }}::varchar, '^[\s\v\x85\pZ]+|[\s\v\x85\pZ]+$', '', 'g'), '')
end
{%- endmacro %}

{# What spellings have in common that differ only in case, spacing, quote marks or Unicode form, or
   as 1 does from 1.0. #}
{% macro folded(label) -%}
nfc_normalize(lower(translate(
    regexp_replace(regexp_replace({{ label }}, '^(-?\d+)\.0+$', '\1'), '[\s\pZ]+', ' ', 'g'),
    '‘’“”µ' || array_to_string([chr(n::integer) for n in range(65281, 65375)], ''),  -- full width
    $$''""μ$$ || array_to_string([chr(n::integer) for n in range(33, 127)], '')
)))
{%- endmacro %}

{# 64 bits that no DuckDB release will change. Sums of them identify sets, in any order. #}
{% macro digest(text) -%}
('0x' || left(md5({{ text }}), 16))::ubigint::hugeint
{%- endmacro %}

{# The same of a sum of digests, by arithmetic alone, which takes a fifth of the time. Each round
   multiplies its last 64 bits by an odd number, and folds the product in half. #}
{% macro mixed(number, rounds=2) -%}
{% set product = '((' ~ number ~ ') & 18446744073709551615) * 7046029254386353131' -%}
{% set folded = '(xor(' ~ product ~ ', (' ~ product ~ ') >> 64) & 18446744073709551615)' -%}
{{ mixed(folded, rounds - 1) if rounds > 1 else folded }}
{%- endmacro %}

{# Whether a row is in the part that has its turn. The hash need only last for one run. Without the
   casts DuckDB divides in 128 bits, which is far slower. #}
{% macro in_part(column) -%}
hash({{ column }}) % $parts::ubigint = $part::ubigint
{%- endmacro %}

{# Whether two rows agree on these columns. #}
{% macro same(columns, left, right) -%}
true{% for column in columns %} and {{ left }}.{{ column }} is not distinct from {{ right }}.{{ column }}{% endfor %}
{%- endmacro %}

{# Whether the row `incoming` is of a stored row's unit. `unit` maps its columns to the stored. #}
{% macro same_unit(unit) -%}
true{% for column, stored in unit.items() %} and {{ tidy(stored) }} is not distinct from incoming.{{ column }}{% endfor %}
{%- endmacro %}

{# Whether a group of rows of rankings is all one reader's. An anonymous reader is known by a round. #}
{% macro is_alone() -%}
(
    max(weight) = 1
    and min(coalesce('r' || reader_id, concat('a', round))) = max(coalesce('r' || reader_id, concat('a', round)))
)
{%- endmacro %}

{# The numbers of best labels that models are scored on, as the column k. #}
{% macro depths() -%}
(values (1), (2), (3), (5)) as depths (k)
{%- endmacro %}

{# The chance that a label of a tie is among the best k, if ties are broken at random. #}
{% macro within_k(n_above, n_tied) -%}
least(greatest(k - {{ n_above }}, 0) / {{ n_tied }}, 1)
{%- endmacro %}

{# The standard normal distribution function, to within 0.0003. DuckDB has no erf. #}
{% macro normal_cdf(x) -%}
(1 / (1 + exp(least(-({{ x }}) * (1.5976 + 0.070566 * pow({{ x }}, 2)), 700))))
{%- endmacro %}

{# Text as a number, with true as 1 and false as 0. NULL if it is neither. #}
{% macro as_number(text) -%}
coalesce(try_cast({{ text }} as double), case lower({{ text }}) when 'true' then 1 when 'false' then 0 end)
{%- endmacro %}

{# An end of Wilson's 90% interval for a share of n: the lower with `sign` '-', the upper with '+'. #}
{% macro wilson(share, n, sign) -%}
least(greatest((
    {{ share }} + 1.353 / {{ n }}
    {{ sign }} 1.645 * sqrt({{ share }} * (1 - {{ share }}) / {{ n }} + 0.6765 / {{ n }} / {{ n }})
) / (1 + 2.706 / {{ n }}), 0), 1)
{%- endmacro %}

{# For a regular expression's brackets: the scripts, but for Han, that put no spaces between words. #}
{% macro unspaced() -%}
\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Hiragana}\p{Katakana}\p{Tai_Tham}\p{New_Tai_Lue}\p{Javanese}\p{Balinese}ーｰ
{%- endmacro %}

{# The stratum of a predicted chance, from 0 to 6. Two of the edges are those of the review queue. #}
{% macro band(chance) -%}
({% for edge in [0.02, 0.1, 0.3, 0.7, 0.9, 0.98] %}({{ chance }} >= {{ edge }})::integer{% if not loop.last %} + {% endif %}{% endfor %})
{%- endmacro %}

{# The sum of (x - mean * size)^2, from the sums of x^2, of x * size and of size^2. #}
{% macro squares_about(mean, squares, products, sizes) -%}
greatest(coalesce({{ squares }} - 2 * {{ mean }} * {{ products }}, 0) + {{ mean }} * {{ mean }} * {{ sizes }}, 0)
{%- endmacro %}

{# The correlation of two things in a cluster, over the window `pool`, from the squares about the mean of
   the things and of the clusters' totals. It is 1 where all share a cluster, since then it is unknown. #}
{% macro correlation(spread, cluster_spread, n, n_squares) -%}
least(greatest(coalesce(
    sum(
        {{ cluster_spread }} / (1 - {{ n_squares }} / {{ n }} / {{ n }}) - {{ spread }} / (1 - 1 / {{ n }})
    ) filter ({{ n_squares }} < {{ n }} * {{ n }}) over pool / nullif(sum(
        {{ spread }} / (1 - 1 / {{ n }}) * ({{ n_squares }} / {{ n }} - 1)
    ) filter ({{ n_squares }} < {{ n }} * {{ n }}) over pool, 0),
    1
), 0), 1)
{%- endmacro %}

{# Whether a row's reader is one of those that the patterns in $trusted name. #}
{% macro is_trusted() -%}
len(list_filter($trusted::varchar[], lambda pattern: reader_id = pattern or reader_id glob pattern)) > 0
{%- endmacro %}

{# Whether a document's known label is a likely error, which counted for less in learning. #}
{% macro is_likely_wrong() %}p_wrong > 0.5{% endmacro %}
