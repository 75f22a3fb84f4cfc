-- One part of the ratings, each with its fault. A named reader's repeated row counts once.
-- Reads: {scales}, {typed}

select
    * exclude (written, lowest, highest, has_trusted, is_trusted),
    case when has_trusted then is_trusted end as is_trusted,
    case
        when case_id is null then 'it has no case_id'
        when rating is null then format('its rating of "{}" is "{}", which is not a number', question, written)
        when rating not between lowest and highest then format(
            'its rating of "{}" is {}, which is far off the scale of the others, from {} to {}',
            question, written, {{ tidy('lowest') }}, {{ tidy('highest') }}
        )
    end as fault
from (
    select distinct * from {{ typed }} where reader_id is not null and {{ in_part('case_id') }}
    union all
    from {{ typed }} where reader_id is null and {{ in_part('case_id') }}
)
left join {{ scales }} using (question)
