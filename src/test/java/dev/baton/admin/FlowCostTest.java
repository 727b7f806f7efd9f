package dev.baton.admin;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.model.Review;
import dev.baton.store.ResultTable;
import dev.baton.store.admin.FlowCounts;
import dev.baton.store.admin.FlowQueries;
import dev.baton.store.admin.FlowWrites;
import dev.baton.store.mysql.Database;
import dev.baton.store.mysql.MySqlMembers;
import dev.baton.store.mysql.MySqlResults;
import dev.baton.store.sql.Sql;
import dev.baton.testing.TestDatabase;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Instant;
import java.util.List;
import java.util.function.Consumer;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Counts the rows that the server reads of a flow with 4,000 failed members, each with its result. */
class FlowCostTest {
    private static final int MEMBERS = 4000;
    private static final TestDatabase db = TestDatabase.migrated();

    @BeforeAll
    static void fill() {
        db.insertTasks(MEMBERS, "part/", "noop", null, null);
        db.update("UPDATE baton_tasks SET flow = 'f', state = 'failed'");
        db.update(
                "INSERT INTO baton_results (flow, name, task_id, created_at, edited_at) SELECT flow, name, id, '2020-01-01' + INTERVAL id SECOND, NULL FROM baton_tasks");
    }

    @AfterAll
    static void drop() {
        db.close();
    }

    private static long rowsRead(Consumer<Database> work) throws SQLException {
        try (Connection connection = db.dataSource().getConnection()) {
            long before = rowsRead(connection);
            work.accept(new Database(db.dataSource()).joining(connection));
            return rowsRead(connection) - before;
        }
    }

    private static long rowsRead(Connection connection) {
        return Sql.on(connection)
                .fetch(
                        "show session status where variable_name in ('Handler_read_key', 'Handler_read_next', 'Handler_read_prev')")
                .stream()
                .mapToLong(row -> row.get(1, Long.class))
                .sum();
    }

    @Test
    void aSampleOrACountReadsNoMoreThanItIsAskedFor() throws SQLException {
        assertThat(rowsRead(database -> new FlowQueries(database).members("f", Review.State.FAILED, 20)))
                .isBetween(20L, 100L);
        assertThat(rowsRead(database -> new FlowQueries(database).results("f", 20)))
                .isBetween(20L, 100L);
        assertThat(rowsRead(database -> new FlowQueries(database).results("f", "0:part/2", 20)))
                .isBetween(20L, 100L);
        assertThat(rowsRead(database -> new FlowCounts(database).of(List.of("f"), 20)))
                .isBetween(40L, 200L);
        assertThat(rowsRead(database -> new FlowCounts(database).of(List.of("a", "f", "z"), 20)))
                .isBetween(40L, 200L);
    }

    @Test
    void aWalkReadsEachMemberOnce() throws SQLException {
        assertThat(rowsRead(database -> new FlowWrites(database).retry("f", failed -> List.of())))
                .isBetween((long) MEMBERS, MEMBERS + 100L);
    }

    @Test
    void pruningReadsOnlyAPageOfWhatHasExpired() throws SQLException {
        ResultTable.Age after = new ResultTable.Age(Instant.parse("2020-01-01T00:30:00Z"), "f");
        assertThat(rowsRead(database -> database.call(sql -> new MySqlResults(sql).ages(after, Instant.now(), 20))))
                .isBetween(20L, 100L);
        assertThat(rowsRead(database -> database.call(sql -> new MySqlResults(sql).ofFlows(List.of("f"), null, 20))))
                .isBetween(20L, 100L);
        assertThat(rowsRead(database -> database.call(sql -> new MySqlMembers(sql).withMembers(List.of("f", "z")))))
                .isBetween(1L, 1100L);
    }
}
