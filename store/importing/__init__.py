"""From tables of text cells to one network file. `pipeline` runs the steps:

1. `source` opens the input and fingerprints it.
2. `columns`, `layouts`, `time_columns`, `row_filters` and `replies` say which cells matter, as `parts`;
   `file_agreement` checks that those belong together.
3. `staging` reads every row. `judging` gives each a status, with `date_parsing` and `number_parsing`;
   `bad_rows` explains those that cannot be read.
4. `time_units`, or `node_times`, settles what the times mean.
5. For text ids, `spellings`, `list_cells`, `name_keys` and `name_checks` settle who the participants are.
6. `ordering` sorts the edges, and `writing` stores them.
"""
