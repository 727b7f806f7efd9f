package dev.baton.schedule;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.zone.ZoneOffsetTransition;
import java.time.zone.ZoneRules;
import java.util.HashSet;
import java.util.NavigableSet;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.IntPredicate;
import java.util.function.Predicate;
import org.junit.jupiter.api.Test;

/** Compares cron with someone who watches the wall clock minute by minute, around the clock changes of every zone. */
class CronZonesTest {
    private static final Duration REACH = Duration.ofHours(26);

    private final Random random = new Random(20270314);

    private record Field(String text, IntPredicate matches) {}

    @Test
    void agreesWithAWalkInEveryZone() {
        Set<ZoneRules> seen = new HashSet<>();
        int firings = 0;
        for (String id : new TreeSet<>(ZoneId.getAvailableZoneIds())) {
            ZoneRules rules = ZoneId.of(id).getRules();
            if (id.matches("EST|MST|HST") || !seen.add(rules)) {
                continue;
            }
            firings += compareAround(id, Instant.parse("2027-01-01T00:00:00Z"));
            // Each zone's last changes before these dates, so that zones that no longer change are tried too.
            for (String date : new String[] {"2012-01-01T00:00:00Z", "2029-01-01T00:00:00Z"}) {
                ZoneOffsetTransition change = rules.previousTransition(Instant.parse(date));
                for (int i = 0; i < 2 && change != null && isInWholeMinutes(change); i++) {
                    for (int round = 0; round < 3; round++) {
                        firings += compareAround(id, change.getInstant());
                    }
                    change = rules.previousTransition(change.getInstant());
                }
            }
        }
        assertThat(firings).isGreaterThan(10_000);
    }

    private static boolean isInWholeMinutes(ZoneOffsetTransition change) {
        return change.getOffsetBefore().getTotalSeconds() % 60 == 0
                && change.getOffsetAfter().getTotalSeconds() % 60 == 0
                && change.toEpochSecond() % 60 == 0;
    }

    private int compareAround(String id, Instant centre) {
        ZoneId zone = ZoneId.of(id);
        LocalDateTime near =
                LocalDateTime.ofInstant(centre.minusSeconds(60), zone).plusMinutes(random.nextInt(120) - 59);
        Field minute = field(near.getMinute(), 59);
        Field hour = field(near.getHour(), 23);
        Field weekday = field(near.getDayOfWeek().getValue() % 7, 6);
        String text = minute.text + " " + hour.text + " * * " + weekday.text;
        Instant from = centre.minus(REACH);
        Instant until = centre.plus(REACH);
        NavigableSet<Instant> expected = walk(
                zone,
                from,
                until,
                !minute.text.startsWith("*") && !hour.text.startsWith("*"),
                time -> minute.matches.test(time.getMinute())
                        && hour.matches.test(time.getHour())
                        && weekday.matches.test(time.getDayOfWeek().getValue() % 7));

        Schedule.Recurring cron = CronTest.cron(text, id);
        String what = text + " in " + id + " around " + centre;
        NavigableSet<Instant> actual = new TreeSet<>();
        for (Instant at = cron.next(from); !at.isAfter(until); at = cron.next(at)) {
            assertThat(actual.add(at)).as(what).isTrue();
        }
        assertThat(actual).as(what).isEqualTo(expected);
        for (int i = 0; i < 8; i++) {
            Instant probe = centre.plusMillis(i < 3 ? (i - 1) * 1000L : random.nextInt(14_400_000) - 7_200_000);
            Instant next = cron.next(probe);
            assertThat(next.isAfter(until) ? null : next)
                    .as("%s, after %s", what, probe)
                    .isEqualTo(expected.higher(probe));
            assertThat(cron.latest(from.plusSeconds(1), probe))
                    .as("%s, until %s", what, probe)
                    .isEqualTo(expected.floor(probe));
        }
        return expected.size();
    }

    /** A field that matches the given value, and perhaps others. */
    private Field field(int value, int max) {
        int other = random.nextInt(max + 1);
        int low = Math.min(value, other);
        int high = Math.max(value, other);
        int step = value > 0 ? value : max;
        return switch (random.nextInt(6)) {
            case 0 -> new Field("*", v -> true);
            case 1 -> new Field("*/" + step, v -> v % step == 0);
            case 2 -> new Field(low + "-" + high, v -> v >= low && v <= high);
            case 3 -> new Field(value + "," + other, v -> v == value || v == other);
            default -> new Field(Integer.toString(value), v -> v == value);
        };
    }

    private static NavigableSet<Instant> walk(
            ZoneId zone, Instant from, Instant until, boolean fixed, Predicate<LocalDateTime> matches) {
        NavigableSet<Instant> firings = new TreeSet<>();
        LocalDateTime reached = LocalDateTime.ofInstant(from, zone);
        for (Instant now = from.plusSeconds(60); !now.isAfter(until); now = now.plusSeconds(60)) {
            LocalDateTime clock = LocalDateTime.ofInstant(now, zone);
            boolean fires = !fixed && matches.test(clock);
            // A fixed time fires when the clock first reaches or passes it.
            while (fixed && reached.isBefore(clock)) {
                reached = reached.plusMinutes(1);
                fires |= matches.test(reached);
            }
            if (fires) {
                firings.add(now);
            }
        }
        return firings;
    }
}
