package dev.baton.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.baton.model.Json;
import dev.baton.testing.Cli;
import dev.baton.testing.TestDatabase;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TaskCommandsTest {
    private static final TestDatabase db = TestDatabase.migrated();

    private final Shell baton = new Shell(Cli.environment(db));

    @BeforeEach
    void clear() {
        db.update("DELETE FROM baton_tasks");
    }

    @AfterAll
    static void drop() {
        db.close();
    }

    @Test
    void addShowsTheComingInstantsAndDoesNotOverwrite() {
        assertThat(baton.out(
                        "task",
                        "add",
                        "report",
                        "--handler",
                        "log",
                        "--schedule",
                        "@daily",
                        "--zone",
                        "asia/tokyo",
                        "--at",
                        "2030-01-01",
                        "--shards",
                        "2"))
                .contains("in 2 shards", "2029-12-31T15:00:00Z  Tue 2030-01-01 00:00:00 +09:00 Asia/Tokyo");

        assertThat(baton.error(1, "task", "add", "report", "--handler", "noop", "--shards", "3"))
                .contains("exists already");
        assertThat(db.column(String.class, "SELECT handler FROM baton_tasks")).containsExactly("log", "log");
    }

    @Test
    void addReplacesAJobOnRequest() {
        assertThat(baton.out("task", "add", "t", "--handler", "log", "--replace"))
                .startsWith("Added");
        assertThat(baton.out("task", "add", "t", "--handler", "noop", "--replace", "--backoff", "5s..1m"))
                .startsWith("Replaced task 't'");
        assertThat(baton.error(2, "task", "add", "t", "--handler", "log", "--replace", "--backoff", "30"))
                .contains("backoff: '30' cannot be read");
        assertThat(db.string("SELECT CONCAT(handler, ' ', backoff) FROM baton_tasks"))
                .isEqualTo("noop 5s..1m");
    }

    @Test
    void editChangesOnlyWhatItIsGiven() {
        baton.out(
                "task",
                "add",
                "t",
                "--handler",
                "log",
                "--schedule",
                "@every 5m",
                "--payload",
                "p",
                "--tag",
                "x",
                "--timeout",
                "2m",
                "--in",
                "1h");
        String phase = db.string("SELECT run_at FROM baton_tasks");

        baton.out("task", "edit", "t", "--weight", "4", "--clear", "tag", "--shards", "3");
        assertThat(db.column(
                        String.class,
                        "SELECT CONCAT_WS(' ', payload, tag, timeout_seconds, weight, shards) FROM baton_tasks WHERE run_at = ?",
                        phase))
                .containsExactly("p 120 4 3", "p 120 4 3", "p 120 4 3");

        baton.out("task", "edit", "t", "--shards", "2", "--name", "u");
        assertThat(db.column(String.class, "SELECT CONCAT(name, shard) FROM baton_tasks ORDER BY 1"))
                .containsExactly("u0", "u1");

        assertThat(baton.error(2, "task", "edit", "u", "--schedule", "often")).contains("schedule");
        assertThat(baton.error(2, "task", "edit", "u", "--clear", "handler")).contains("handler");
        assertThat(baton.error(2, "task", "edit", "u")).contains("nothing to change");
        assertThat(baton.error(1, "task", "edit", "t", "--weight", "1")).contains("there is no task 't'");
        baton.out("task", "add", "v", "--handler", "log");
        assertThat(baton.error(1, "task", "edit", "v", "--name", "u")).contains("'u' exists already");
    }

    @Test
    void aPayloadThatABuiltInHandlerWouldRefuseIsNotWritten() {
        assertThat(baton.error(2, "task", "add", "--handler", "sleep", "--payload", "a while"))
                .contains("payload");
        assertThat(baton.error(2, "task", "add", "--handler", "shell")).contains("needs a command");
        baton.out("task", "add", "nap", "--handler", "sleep", "--payload", "1s");
        assertThat(baton.error(2, "task", "edit", "nap", "--handler", "http")).contains("payload");
        assertThat(baton.error(2, "task", "edit", "nap", "--payload", "long")).contains("payload");
        assertThat(db.string("SELECT payload FROM baton_tasks")).isEqualTo("1s");
    }

    @Test
    void readsAPayloadFile(@TempDir Path folder) throws IOException {
        Path file = Files.writeString(folder.resolve("payload"), "\uFEFFgrüß\n");
        baton.out("task", "add", "--handler", "log", "--payload-file", file.toString());
        assertThat(db.string("SELECT payload FROM baton_tasks")).isEqualTo("grüß\n");

        Files.write(file, new byte[] {'g', (byte) 0xfc});
        assertThat(baton.error(2, "task", "add", "--handler", "log", "--payload-file", file.toString()))
                .contains("not UTF-8");
        Files.write(file, new byte[(1 << 20) + 1]);
        assertThat(baton.error(2, "task", "add", "--handler", "log", "--payload-file", file.toString()))
                .contains("1 MiB");
    }

    @Test
    void usersTextDoesNotActOnTheTerminal() {
        String text = "a\u001b[2J\u009b\u202e\rb";
        baton.out("task", "add", text, "--handler", "log", "--payload", text);

        for (String out : List.of(
                baton.out("task", "list"),
                baton.out("task", "show", text),
                baton.out("why", text),
                baton.out("task", "list", "--json"))) {
            assertThat(out).contains("[2J").doesNotContain("\u001b", "\u009b", "\u202e", "\r");
        }
        JsonNode shown = Json.read(baton.out("task", "show", text, "--json"), JsonNode.class);
        assertThat(shown.at("/definition/payload").asText()).isEqualTo(text);
    }

    @Test
    void listsInPagesAndControlsByNameOrId() {
        db.insertTasks(3, "t", "noop", null, "@daily");
        String id = db.string("SELECT id FROM baton_tasks WHERE name = 't1'");
        baton.out("task", "pause", "--id", id);
        baton.out("task", "remove", "t0");

        Cli.Result first = baton.run("task", "list", "-n", "1");
        assertThat(first.out()).contains("t1", "paused").doesNotContain("t2");
        assertThat(first.err()).contains("--after '" + id + "'");
        assertThat(baton.out("task", "list", "--after", id)).contains("t2").doesNotContain("t1");
        assertThat(baton.error(1, "task", "remove", "t0")).contains("there is no task");
        assertThat(baton.error(2, "task", "pause")).contains("name a task");
    }

    @Test
    void withNoNodeUpACommandIsQueuedOnlyOnRequest() {
        assertThat(baton.error(1, "drain", "a")).contains("no node is up");
        assertThat(db.count("SELECT COUNT(*) FROM baton_commands")).isZero();

        baton.out("shed", "a", "--amount", "20", "--no-wait");
        baton.out("cluster", "pause");
        assertThat(baton.out("status")).contains("The cluster is paused", "No node is up", "shed a: pending");
        baton.out("cluster", "resume");
        assertThat(Json.read(baton.out("status", "--json"), JsonNode.class)
                        .get("paused")
                        .toString())
                .isEqualTo("false");
        assertThat(baton.out("events", "--kind", "Pause"))
                .contains("the cluster was paused")
                .doesNotContain("resumed");
    }
}
