package dev.baton.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.testing.Cli;
import dev.baton.testing.TestDatabase;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class MainTest {
    private final Shell bare = new Shell(Map.of());

    @Test
    void nextNeedsNoDatabase() {
        assertThat(bare.out(
                                "next",
                                "0 3 * * *",
                                "--zone",
                                "America/New_York",
                                "--after",
                                "2027-03-13T12:00:00Z",
                                "--count",
                                "2")
                        .lines())
                .containsExactly(
                        "2027-03-14T07:00:00Z  Sun 2027-03-14 03:00:00 -04:00 America/New_York",
                        "2027-03-15T07:00:00Z  Mon 2027-03-15 03:00:00 -04:00 America/New_York");
        assertThat(bare.out("next", "@every", "90s", "--after", "2027-01-01", "--count", "1", "--json")
                        .strip())
                .isEqualTo("[\"2027-01-01T00:01:30Z\"]");
        assertThat(bare.error(2, "next", "* * * 13 *")).contains("month");
    }

    @Test
    void anArgumentThatStartsWithAtIsNoFile(@TempDir Path folder) throws IOException {
        Path file = Files.writeString(folder.resolve("args"), "@daily");

        assertThat(bare.error(2, "next", "@" + file)).contains("schedule");
    }

    @Test
    void badUsageGetsOneLine() {
        assertThat(bare.error(2, "stauts")).contains("did you mean").contains("status");
        assertThat(bare.error(2, "status")).contains("BATON_URL");
        assertThat(bare.error(2, "task")).contains("baton task --help");
        assertThat(bare.error(2, "next", "gr\uFFFD")).contains("locale");
    }

    @Test
    void helpAndCompletionKnowTheCommands() {
        assertThat(bare.out("--help")).contains("rebalance", "why");
        assertThat(bare.out("task", "add", "-h")).contains("--payload-file", "--url");
        assertThat(bare.out("completion", "zsh")).contains("--dry-run");
        assertThat(bare.out("--version")).startsWith("baton ");
    }

    @Test
    void connectionFailuresNameTheCauseAndNoPassword(@TempDir Path folder) throws IOException {
        try (TestDatabase db = TestDatabase.empty();
                ServerSocket mute = new ServerSocket(0, 1, InetAddress.getAllByName("127.0.0.1")[0])) {
            Shell baton = new Shell(Cli.environment(db));
            String server = "127.0.0.1:" + mute.getLocalPort();
            assertThat(baton.error(1, "status")).contains("baton migrate");
            assertThat(baton.error(1, "status", "--password", "s3cret"))
                    .contains("user name or password")
                    .doesNotContain("s3cret");
            assertThat(baton.error(1, "status", "--url", "mysql://me:s3cret@" + server + "/x"))
                    .contains("cannot reach")
                    .doesNotContain("s3cret");
            for (String url : List.of(
                    "jdbc:mysql://me:s3cret/x@%s/x",
                    "jdbc:mysql://me:a@s3cret@%s/x",
                    "jdbc:mysql://%s/x;password=s3cret",
                    "jdbc:h2://%s?password=s3cret",
                    "jdbc:mysql://%s/x?password=s3cret%%zz")) {
                assertThat(baton.error(2, "status", "--url", url.formatted(server)))
                        .contains("URL")
                        .doesNotContain("s3cret");
            }
            assertThat(baton.error(2, "status", "--pasword", "s3cret")).doesNotContain("s3cret");
            assertThat(baton.error(2, "status", "-ps3cret")).doesNotContain("s3cret");

            Path file = Files.writeString(folder.resolve("password"), db.password() + "\r\n");
            Shell fromFile = baton.with("BATON_PASSWORD", "").with("BATON_PASSWORD_FILE", file.toString());
            assertThat(fromFile.out("migrate")).contains("Applied");
            Files.writeString(file, "wrong");
            assertThat(fromFile.error(1, "migrate")).contains("user name or password");
        }
    }
}
