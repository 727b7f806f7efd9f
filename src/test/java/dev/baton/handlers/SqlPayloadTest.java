package dev.baton.handlers;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SqlPayloadTest {
    @ParameterizedTest
    @ValueSource(
            strings = {
                "delete from t where a < now()",
                "UPDATE t SET a = 'x; DROP TABLE t', `b;` = \"it's := \\\";\"",
                "INSERT INTO t VALUES ('it''s; fine', 5--3)",
                "-- nightly; it's safe\r\n/* COMMIT; */ # more\nREPLACE INTO t VALUES (1)",
                "(SELECT /*+ NO_INDEX(t) */ 1 FROM t) UNION (SELECT 2)",
                "WITH old AS (SELECT 1 AS id) DELETE t FROM t JOIN old USING (id)",
                "CALL tidy('x')"
            })
    void passesOneStatementAndDropsWhatTrailsIt(String statement) {
        assertThat(SqlPayload.parse(statement).statement()).isEqualTo(statement);
        assertThat(SqlPayload.parse("\uFEFF" + statement + " ;; -- done\r\n").statement())
                .isEqualTo(statement);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            ""                               | needs a statement
            -- nothing                       | needs a statement
            truncate t                       | TRUNCATE takes effect by itself
            /* tidy */ DROP TABLE t          | DROP takes effect by itself
            COMMIT                           | would interfere with the transaction
            START TRANSACTION; DELETE FROM t | would interfere with the transaction
            SET time_zone = '+08:00'         | would change the session
            use other                        | would change the session
            LOCK TABLES t WRITE              | would change the session
            SELECT @n := 1                   | would stay in the session
            SELECT 1 INTO @n                 | would stay in the session
            DO get_lock('a', 0)              | would stay in the session
            SELECT 1 INTO OUTFILE 'x'        | writing a file
            DELETE FROM a; DELETE FROM b     | one statement
            /*!50000 DROP TABLE t */         | write it out plainly
            UPDATE t SET a = 'open           | at character 18 is never closed
            DELETE FROM t /* WHERE a         | never closed
            DELET FROM t                     | DELET is not a statement
            """)
    void refusesWithTheReason(String payload, String message) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> new SqlHandler().check(payload))
                .withMessageContaining(message);
    }

    @Test
    void takesAMebibyte() {
        String statement = "INSERT INTO t VALUES ('" + "\\';".repeat(350_000) + "')";
        assertThat(SqlPayload.parse(statement + ";").statement()).isEqualTo(statement);
    }
}
