package dev.baton.chaos;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.chaos.Judge.Line;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class JudgeTest {
    private static final Duration PERIOD = Duration.ofSeconds(2);

    @Test
    void aRunThatWasCutOffAndRepeatedIsNoFault() {
        List<Line> lines = lines("start 2 a", "beat 2 a", "start 2 b", "end 2 b", "start 4 b", "end 4 b");
        assertThat(Judge.overlaps("t", lines)).isEmpty();
        assertThat(Judge.unserved(Judge.instants(PERIOD, at(1), at(5)), lines)).isEmpty();
    }

    @Test
    void catchesARunThatWritesAfterTheNextHasStarted() {
        assertThat(Judge.overlaps("t", lines("start 2 a", "start 2 b", "beat 2 a", "end 2 b")))
                .containsExactly("overlap: t was still running on a after it began on b");
        assertThat(Judge.overlaps("t", lines("start 2 a", "start 4 b", "end 4 b", "end 2 a")))
                .hasSize(1);
    }

    @Test
    void catchesGapsAtTheStartInTheMiddleAndAtTheEnd() {
        List<Line> lines = lines("start 4 a", "end 4 a", "start 6 a", "start 8 b", "end 8 b");
        assertThat(Judge.unserved(Judge.instants(PERIOD, at(2), at(10)), lines)).containsExactly(at(2), at(6), at(10));
    }

    @Test
    void catchesJobsThatAreLostDoubledOrNeverOrdered() {
        assertThat(Judge.jobs(List.of(1L, 2L), List.of(2L, 1L))).isEmpty();
        assertThat(Judge.jobs(List.of(1L, 2L, 3L), List.of(1L, 3L, 3L, 4L)))
                .containsExactlyInAnyOrder(
                        "lost: job 2 had no effect",
                        "doubled: job 3 had 2 effects",
                        "stray: job 4 ran though its order did not commit");
    }

    @Test
    void catchesOneEffectTooManyOrTooFewOfARecurringStatement() {
        Instant last = at(10).plusMillis(30);
        assertThat(Judge.tally("t", at(2), PERIOD, 5, last)).isEmpty();
        assertThat(Judge.tally("t", at(2), PERIOD, 6, last)).containsExactly("doubled: t had 6 effects for 5 instants");
        assertThat(Judge.tally("t", at(2), PERIOD, 4, last)).containsExactly("lost: t had 4 effects for 5 instants");
    }

    private static Instant at(long second) {
        return Instant.ofEpochSecond(second);
    }

    /** Each is a word, the instant's second and the run. */
    private static List<Line> lines(String... lines) {
        return Stream.of(lines)
                .map(line -> line.split(" ", 3))
                .map(parts -> Line.parse(parts[0] + " " + at(Long.parseLong(parts[1])) + " " + parts[2]))
                .toList();
    }
}
