"""From tables of text cells to one network file. `pipeline` runs the steps:

1. `source` opens the input, fingerprints it, and checks that its files belong together.
2. `columns` says which cells matter, with `ends`, `offers`, `layouts` and `time_columns`. The result is `parts`.
3. `staging` reads every row and gives it a status, with `row_sql` and `time_parsing`.
4. `time_units`, or `node_times`, settles what the times mean.
5. `replies`, `list_cells` and `names` settle who the participants are. `doubts` collects what they must ask.
6. `writing` sorts the edges and stores them.
"""
