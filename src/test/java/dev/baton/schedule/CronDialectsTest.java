package dev.baton.schedule;

import static org.assertj.core.api.Assertions.assertThat;

import java.text.ParseException;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.util.Date;
import java.util.List;
import java.util.Random;
import java.util.TimeZone;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;

/** Compares the dialects with the libraries that they come from, in a zone whose clocks do not change. */
class CronDialectsTest {
    private static final String ZONE = "Asia/Kolkata";
    private static final int EXPRESSIONS = 1500;
    private static final List<String> DAYS = List.of("SUN", "MON", "TUE", "WED", "THU", "FRI", "SAT");

    private final Random random = new Random(7);

    @Test
    @SuppressWarnings("JavaUtilDate")
    void agreesWithQuartz() throws ParseException {
        for (int i = 0; i < EXPRESSIONS; i++) {
            String month = " " + field(1, 12, true) + " ";
            String days = oneOf(
                    dayOfMonth(true) + month + "?",
                    "L-" + between(1, 9) + "W" + month + "?",
                    "?" + month + weekday(1, true),
                    "?" + month + weekday(1, true),
                    "?" + month + "L");
            // On a day that W has moved, Quartz loses every firing but the first.
            String time = days.matches("\\S*W .*")
                    ? "0 0 0"
                    : String.join(" ", field(0, 59, true), field(0, 59, true), field(0, 23, true));
            String text = time + " " + days + oneOf("", "", " *", " 2028-2031", " 2027/3");
            org.quartz.CronExpression quartz = new org.quartz.CronExpression(text);
            quartz.setTimeZone(TimeZone.getTimeZone(ZONE));
            compare("quartz: " + text, after -> {
                Date next = quartz.getNextValidTimeAfter(Date.from(after));
                return next == null ? null : next.toInstant();
            });
        }
    }

    @Test
    void agreesWithSpring() {
        for (int i = 0; i < EXPRESSIONS; i++) {
            String days = switch (random.nextInt(3)) {
                case 0 -> dayOfMonth(false) + " " + field(1, 12, false) + " " + oneOf("*", "?");
                case 1 -> oneOf("*", "?") + " " + field(1, 12, false) + " " + weekday(0, false);
                default -> field(1, 28, false) + " * " + field(0, 7, false);
            };
            String text = String.join(" ", field(0, 59, false), field(0, 59, false), field(0, 23, false), days);
            var spring = org.springframework.scheduling.support.CronExpression.parse(text);
            compare("spring: " + text, after -> {
                ZonedDateTime next = spring.next(after.atZone(ZoneId.of(ZONE)));
                return next == null ? null : next.toInstant();
            });
        }
    }

    private void compare(String text, UnaryOperator<Instant> library) {
        Schedule.Recurring cron = CronTest.cron(text, ZONE);
        Instant after = Instant.parse("2027-01-01T00:00:00Z").plusSeconds(random.nextInt(100_000_000));
        for (int i = 0; i < 6 && after != null; i++) {
            Instant next = cron.next(after);
            assertThat(next).as("%s after %s", text, after).isEqualTo(library.apply(after));
            after = next == null ? null : next.plusSeconds(i % 2 == 0 ? 0 : random.nextInt(1_000_000));
        }
    }

    private String field(int min, int max, boolean wraps) {
        int a = between(min, max);
        int b = between(min, max);
        String range = wraps ? a + "-" + b : Math.min(a, b) + "-" + Math.max(a, b);
        int step = between(1, max / 2);
        return oneOf("*", "" + a, a + "," + b, range, range + "/" + step, "*/" + step, a + "/" + step);
    }

    /** Days stop at 28 so that every expression fires; the known cases cover short months. */
    private String dayOfMonth(boolean wraps) {
        return oneOf(field(1, 28, wraps), field(1, 28, wraps), "L", "L-" + between(1, 20), "LW", between(1, 27) + "W");
    }

    private String weekday(int min, boolean wraps) {
        int a = between(0, 6);
        int b = between(0, 6);
        String day = oneOf(DAYS.get(a), "" + between(min, 7));
        String range =
                wraps ? DAYS.get(a) + "-" + DAYS.get(b) : DAYS.get(Math.min(a, b)) + "-" + DAYS.get(Math.max(a, b));
        return oneOf(
                field(min, 7, wraps),
                range,
                DAYS.get(a) + "-SUN",
                day + "," + DAYS.get(b),
                day + "L",
                day + "#" + between(1, 4));
    }

    private int between(int min, int max) {
        return min + random.nextInt(max - min + 1);
    }

    private String oneOf(String... choices) {
        return choices[random.nextInt(choices.length)];
    }
}
