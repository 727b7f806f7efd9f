package dev.baton.schedule;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

class SchedulesPageTest {
    private static final Pattern EXAMPLE = Pattern.compile("(?m)^\\| `([^`]+)` \\|.*\\| (2027\\S+Z) \\|$");

    @Test
    void cronExamplesFireWhenThePageSays() throws IOException {
        Instant newYear = Instant.parse("2026-12-31T23:59:59Z");
        assertThat(EXAMPLE.matcher(Files.readString(Path.of("docs/schedules.md")))
                        .results())
                .isNotEmpty()
                .allSatisfy(row -> assertThat(CronTest.cron(row.group(1), null).next(newYear))
                        .as(row.group(1))
                        .isEqualTo(row.group(2)));
    }
}
