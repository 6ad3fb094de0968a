"""Files to values: tables, instances, taxonomies and judgements."""
