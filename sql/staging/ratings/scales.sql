-- One row per question, with the ends of its scale. A rating beyond those is a slip, or a code such as
-- 99: a gap wider than the whole scale parts it from two thirds of the ratings.
-- Reads: {typed}

with given as (
    select question, rating, count(*) as n, bool_or(is_trusted) as is_trusted
    from {{ typed }}
    where rating is not null
    group by question, rating
),

-- Each rating as the top of the scale, and as its bottom.
ends as (
    select
        question,
        rating,
        is_trusted,
        sum(n) over rising >= sum(n) over whole * 2 / 3 and count(*) over rising > 1
        and lead(rating) over rising - rating >= greatest(
            rating - min(rating) over whole,
            case when count(*) over rising >= 5 then 4 else 8 end
        ) as is_top,
        -- A low rating is off the scale only if it is negative, as 1 is not among 8, 9 and 10.
        sum(n) over falling >= sum(n) over whole * 2 / 3 and count(*) over falling > 1
        and lag(rating) over rising < 0 and (
            rating >= 1 and count(*) over falling > 2
            or rating - lag(rating) over rising >= case
                when rating >= 0 then 9 else greatest(max(rating) over whole - rating, 8)
            end
        ) as is_bottom
    from given
    window
        whole as (partition by question),
        rising as (partition by question order by rating),
        falling as (partition by question order by rating desc)
)

select
    question,
    coalesce(max(rating) filter (is_bottom), min(rating)) as lowest,
    coalesce(min(rating) filter (is_top), max(rating)) as highest,
    bool_or(is_trusted) as has_trusted
from ends
group by question
