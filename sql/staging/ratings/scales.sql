-- One row per question, with the ends of its scale. A rating beyond those is a slip, or a code such as
-- 99: a gap wider than the whole scale parts it from two thirds of the ratings.
-- Reads: {typed}

with given as (
    select question, rating, count(*) as n, bool_or(is_trusted) as is_trusted
    from {{ typed }}
    where rating is not null
    group by question, rating
),

-- A low rating is off the scale only if it is negative, as 1 is not among 8, 9 and 10.
bottoms as (
    select
        *,
        sum(n) over falling >= sum(n) over whole * 2 / 3 and count(*) over falling > 1
        and lead(rating) over falling < 0 and (
            rating >= 1 and count(*) over falling > 2
            or rating - lead(rating) over falling >= case
                when rating >= 0 then 9 else greatest(max(rating) over whole - rating, 8)
            end
        ) as is_bottom
    from given
    window whole as (partition by question), falling as (partition by question order by rating desc)
),

tops as (
    select
        *,
        sum(n) over rising >= sum(n) over whole * 2 / 3 and count(*) over rising > 1
        and lead(rating) over rising - rating >= greatest(
            rating - min(rating) over whole,
            case when count(*) over rising >= 5 then 4 else 8 end
        ) as is_top
    from (from bottoms qualify (rating < max(rating) filter (is_bottom) over (partition by question)) is not true)
    window whole as (partition by question), rising as (partition by question order by rating)
)

select
    question,
    min(rating) as lowest,
    coalesce(min(rating) filter (is_top), max(rating)) as highest,
    bool_or(is_trusted) as has_trusted
from tops
group by question
