package dev.baton.schedule;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.time.Duration;
import java.time.Instant;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ScheduleTest {
    private static final Instant ANCHOR = Instant.parse("2027-01-01T00:00:00.123456Z");

    private static Schedule parse(String text) {
        return Schedule.parse(text, "Europe/Berlin", ANCHOR);
    }

    @Test
    void readsEachForm() {
        assertThat(parse(null)).isEqualTo(new Schedule.Once(null));
        assertThat(parse(" \r\n")).isEqualTo(new Schedule.Once(null));
        assertThat(parse("@Always ")).isEqualTo(new Schedule.Always());
        assertThat(parse("@AFTER\t1 min")).isEqualTo(new Schedule.After(Duration.ofMinutes(1)));
        assertThat(parse("@every\u00a030s\r")).isEqualTo(new Schedule.Every(Duration.ofSeconds(30), ANCHOR));
        assertThat(parse("@at 2040-01-01 09:00")).isEqualTo(new Schedule.Once(Instant.parse("2040-01-01T08:00:00Z")));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            @every           | a duration is missing
            @every 30        | needs a unit
            @every 9ms       | @every takes from 10ms to 100 years
            @after 0s        | @after takes from 10ms to 100 years
            @every 36526d    | @every takes from 10ms to 100 years
            @every 10.0001ms | whole microseconds
            @always 5s       | takes nothing after it
            @at soon         | is not a time
            @reboot          | use @always
            @fortnightly     | is not one of @every
            """)
    void errorsSayWhatIsWrong(String text, String message) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> parse(text))
                .withMessageStartingWith("schedule: ")
                .withMessageContaining(message);
    }

    @Test
    void aHugeTextGetsAShortErrorOfOneLine() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> parse("1,\n".repeat(100_000)))
                .withMessageMatching(".{1,150} is longer than 1000 characters");
    }

    @Test
    void aBadZoneIsAnErrorEvenWhereItIsNotUsed() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Schedule.parse("@every 1s", "Mars/Base", ANCHOR))
                .withMessageStartingWith("zone: ");
    }

    @Test
    void oneExpressionInTwoZonesIsTwoSchedules() {
        assertThat(parse("@daily").coming(ANCHOR, 1)).containsExactly(Instant.parse("2027-01-01T23:00:00Z"));
        assertThat(Schedule.parse("@daily", " ", ANCHOR).coming(ANCHOR, 1))
                .containsExactly(Instant.parse("2027-01-02T00:00:00Z"));
    }

    @Test
    void everyKeepsItsPhaseBeforeAndLongAfterItsAnchor() {
        Random random = new Random(1);
        for (int i = 0; i < 2000; i++) {
            Duration interval = Duration.ofNanos(1000L * (10_000 + random.nextInt(1_000_000_000)));
            Schedule.Every every = new Schedule.Every(interval, ANCHOR);
            Instant instant = ANCHOR.plus(interval.multipliedBy(random.nextInt(100_000_000) - 10_000_000L));
            Instant following = instant.plus(interval);
            assertThat(every.next(instant.minusNanos(1))).isEqualTo(instant);
            assertThat(every.next(instant)).isEqualTo(following);
            assertThat(every.latest(instant, instant)).isEqualTo(instant);
            assertThat(every.latest(Instant.MIN, following.minusNanos(1))).isEqualTo(instant);
            assertThat(every.latest(instant.plusNanos(1), following.minusNanos(1)))
                    .isNull();
        }
    }

    @Test
    void listsComingInstants() {
        assertThat(parse("@after 1m").coming(Instant.EPOCH, 2))
                .containsExactly(Instant.ofEpochSecond(60), Instant.ofEpochSecond(120));
        assertThat(parse("@at 2040-01-01T00:00Z").coming(ANCHOR, 3))
                .containsExactly(Instant.parse("2040-01-01T00:00:00Z"));
        assertThat(parse("@at 2020-01-01").coming(ANCHOR, 3)).isEmpty();
        assertThat(parse("@always").coming(ANCHOR, 3)).isEmpty();
        assertThat(parse("@every 36525d").coming(ANCHOR, 1000)).hasSize(79);
    }
}
