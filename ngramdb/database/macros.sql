-- Stored in the file, for any DuckDB client. The braces are filled in for the store's order and tokeniser.
-- They use no WITH, which DuckDB 1.4 cannot read back from a macro that 1.5 stored.

-- The last tokens of a phrase, as many as the longest context holds.
CREATE OR REPLACE {lifetime} MACRO ngramdb_tail(phrase) AS
    list_reverse(list_reverse({tokens})[:{longest}]);

CREATE OR REPLACE {lifetime} MACRO ngramdb_context(tokens) AS coalesce({joined}, '');

-- The words seen after a phrase. C(s) includes the rows that --min-count pruned.
CREATE OR REPLACE {lifetime} MACRO completions(phrase) AS TABLE
    SELECT
        next_word,
        count,
        (sum(count) OVER ())::BIGINT AS context_count,
        count / context_count AS ratio
    FROM ({rows} UNION ALL SELECT n, context, NULL, lost_count FROM ngramdb_pruned)
    WHERE n = len(ngramdb_tail(phrase)) + 1 AND context = ngramdb_context(ngramdb_tail(phrase))
    QUALIFY next_word IS NOT NULL
    ORDER BY count DESC, next_word;

-- A Markov chain's row for one state: the next word is the first whose cumulative exceeds a random number.
CREATE OR REPLACE {lifetime} MACRO transitions(phrase) AS TABLE
    SELECT
        next_word,
        count,
        count / sum(count) OVER () AS probability,
        sum(count) OVER (ORDER BY count DESC, next_word) / sum(count) OVER () AS cumulative
    FROM completions(phrase)
    ORDER BY count DESC, next_word;
