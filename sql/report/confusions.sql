-- How readers answer cases of each true label, the commonest first.
-- Rest: select * from {schema}label_confusions order by base_rate desc, true_label, probability desc, given_label offset {kept}
-- Reads: marts/label_confusions

select * exclude (run_id) from {{ mart('label_confusions') }}
order by base_rate desc, true_label, probability desc, given_label
