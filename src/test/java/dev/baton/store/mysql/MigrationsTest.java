package dev.baton.store.mysql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.baton.testing.TestCluster;
import dev.baton.testing.TestDatabase;
import java.sql.Connection;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.flywaydb.core.Flyway;
import org.jooq.DSLContext;
import org.jooq.SQLDialect;
import org.jooq.impl.DSL;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MigrationsTest {
    private static final String V2 = "dev/baton/migration/V2__queues_and_flows.sql";

    /** By the migrations themselves, where other tests get a copy of what they leave. */
    private static TestDatabase migrated() {
        TestDatabase db = TestDatabase.empty();
        new Database(db.dataSource()).migrate();
        return db;
    }

    /** Group Replication refuses every write to a table that has none. */
    @Test
    void everyTableHasAPrimaryKey() {
        try (TestDatabase migrated = TestDatabase.migrated()) {
            String tables = "SELECT table_name FROM information_schema.%s WHERE table_schema = DATABASE() AND %s";
            assertThat(migrated.column(String.class, tables.formatted("tables", "table_type = 'BASE TABLE'")))
                    .contains("baton_tasks", "baton_schema_history")
                    .hasSameElementsAs(
                            migrated.column(String.class, tables.formatted("statistics", "index_name = 'PRIMARY'")));
        }
    }

    @Test
    void theLatestVersionIsTheOneThatIsLookedFor() {
        try (TestDatabase db = TestDatabase.empty()) {
            Database database = new Database(db.dataSource());
            assertThat(database.migrate()).isEqualTo(Migrations.LATEST);
            assertThat(db.count("SELECT MAX(CAST(version AS SIGNED)) FROM baton_schema_history"))
                    .isEqualTo(Migrations.LATEST);
            assertThat(database.migrate()).isZero();
        }
    }

    @Test
    void aLaterMigrationGoesOnFromWhereverItBrokeOff() {
        try (TestDatabase db = migrated()) {
            Database database = new Database(db.dataSource());
            String whole =
                    db.rows("SHOW CREATE TABLE baton_tasks").toString() + db.rows("SHOW CREATE TABLE baton_nodes");
            for (String undo : List.of(
                    "DO 0", "ALTER TABLE baton_nodes DROP slowed_by, DROP short_of_threads_at, DROP spare_threads")) {
                db.update(undo);
                db.update("DELETE FROM baton_schema_history WHERE version = '2'");

                assertThat(database.migrate()).isOne();
                database.check();
                assertThat(db.rows("SHOW CREATE TABLE baton_tasks").toString()
                                + db.rows("SHOW CREATE TABLE baton_nodes"))
                        .isEqualTo(whole);
            }
        }
    }

    @Test
    void aMigrationThatWaitsForAnOpenTransactionLetsOthersUseTheTable() throws Exception {
        try (TestDatabase db = migrated();
                Connection backup = db.dataSource().getConnection()) {
            db.update("DELETE FROM baton_schema_history WHERE version = '2'");
            backup.setAutoCommit(false);
            backup.createStatement().executeQuery("SELECT * FROM baton_tasks").close();
            CompletableFuture<Integer> migration =
                    CompletableFuture.supplyAsync(new Database(db.dataSource(1, "socketTimeout=1500"))::migrate);
            TestCluster.await().until(() -> db.sessions("State", ".*metadata lock") > 0);

            TestCluster.await().until(() -> db.update("INSERT INTO baton_tasks (handler) VALUES ('noop')") == 1);
            // Its pause between two tries is longer than the connection's own timeout.
            TestCluster.await().until(() -> db.sessions("Info", "select sleep.*") > 0);
            assertThat(migration).isNotDone();
            backup.commit();
            assertThat(migration.get()).isOne();
        }
    }

    private static TestDatabase released() {
        TestDatabase db = TestDatabase.empty();
        Flyway.configure()
                .dataSource(db.dataSource())
                .locations("classpath:dev/baton/migration")
                .table("baton_schema_history")
                .target("1")
                .load()
                .migrate();
        return db;
    }

    @Test
    void theRebuildKeepsAZeroDateAndNeverGivesOutAnIdAgain() {
        try (TestDatabase db = released()) {
            db.update("INSERT IGNORE INTO baton_tasks (handler, run_at) VALUES ('noop', '2027-02-30')");
            db.update("INSERT INTO baton_tasks (id, handler) VALUES (77, 'noop')");
            db.update("DELETE FROM baton_tasks WHERE id = 77");

            new Database(db.dataSource(1, "sessionVariables=sql_mode=TRADITIONAL")).migrate();

            db.update("INSERT INTO baton_tasks (handler, run_at) VALUES ('noop', NULL)");
            assertThat(db.column(
                            String.class,
                            "SELECT CONCAT_WS(' ', id, CAST(run_at AS CHAR)) FROM baton_tasks ORDER BY id"))
                    .containsExactly("1 0000-00-00 00:00:00.000000", "78");
        }
    }

    @Test
    void aMigrationThatBrokeOffAfterTheRebuildGoesOn() {
        try (TestDatabase db = released()) {
            List<String> statements = ResumableScript.read(V2).statements();
            statements.subList(0, 3).forEach(db::update);
            assertThat(db.count("SELECT COUNT(order_key) FROM baton_tasks")).isZero();

            assertThat(new Database(db.dataSource()).migrate()).isOne();
            assertThat(db.count("SELECT COUNT(*) FROM baton_permits")).isZero();
        }
    }

    /** A reader that comes during the copy spoils it. Each further copy would hold up all writes again. */
    @Test
    void aStatementThatWaitedInVainIsTriedAgainOnlyAfterThoseInFrontOfIt() throws Exception {
        try (TestDatabase db = TestDatabase.empty();
                Connection backup = db.dataSource().getConnection()) {
            db.update("CREATE TABLE tries (n INT)");
            db.update("CREATE TABLE busy (n INT)");
            backup.setAutoCommit(false);
            backup.createStatement().executeQuery("SELECT * FROM busy").close();
            var script = new ResumableScript(List.of("INSERT INTO tries VALUES (1)", "ALTER TABLE busy ADD m INT"));
            DSLContext sql = DSL.using(db.dataSource(1, ""), SQLDialect.MYSQL);

            CompletableFuture<Void> migration = CompletableFuture.runAsync(() -> script.run(sql));
            TestCluster.await().until(() -> db.count("SELECT COUNT(*) FROM tries") > 1);
            backup.commit();

            migration.get();
            assertThat(db.count("SELECT COUNT(m) FROM busy")).isZero();
        }
    }

    @Test
    void aNewOneOffHasItsDueTimeInUtcWhateverTheConnectionsZone() {
        try (TestDatabase db = migrated()) {
            DSLContext sql = DSL.using(db.dataSource(1, ""), SQLDialect.MYSQL);
            sql.execute("SET time_zone = '+05:00'");
            sql.execute("INSERT INTO baton_tasks (handler, run_at) VALUES ('noop', '2020-01-01 05:00:00.25')");
            sql.execute("INSERT INTO baton_tasks (handler) VALUES ('noop')");
            sql.execute("INSERT INTO baton_tasks (handler, run_at) VALUES ('noop', NULL)");
            sql.execute("INSERT INTO baton_tasks (handler, schedule) VALUES ('noop', '@daily')");

            assertThat(db.column(String.class, """
                    SELECT CAST(TIMESTAMPDIFF(MICROSECOND, '1970-01-01', next_run_at)
                      - UNIX_TIMESTAMP(COALESCE(run_at, edited_at)) * 1000000 AS SIGNED)
                    FROM baton_tasks ORDER BY id""")).containsExactly("0", "0", "0", null);
        }
    }

    @Test
    void aFirstMigrationThatBrokeOffSaysWhatToDo() {
        try (TestDatabase db = TestDatabase.empty()) {
            db.update("CREATE TABLE baton_runs (id INT PRIMARY KEY)");
            assertThatThrownBy(new Database(db.dataSource())::migrate).hasMessageContaining("drop any baton_* tables");
        }
    }

    @ParameterizedTest
    @CsvSource({
        "MySQL, 5.7.44-log, MySQL 5.7.44",
        "MySQL, 8.0.15, MySQL 8.0.15",
        "MySQL, 5.5.5-10.5.9-MariaDB, MariaDB 10.5.9",
        "PostgreSQL, 15.2, PostgreSQL 15.2"
    })
    void aServerThatIsTooOldIsNamed(String product, String version, String named) {
        assertThatThrownBy(() -> Migrations.checkServer(product, version))
                .hasMessageStartingWith("the server is " + named + ", and Baton needs");
    }
}
